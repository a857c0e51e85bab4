package io.nvmeof.lab;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Storage in the guest for the target to export, and mount points for what the host gets. */
public final class Disks {
    /** A storage root of the service, on tmpfs. The other is {@code /dev}. */
    public static final String VOLUMES = "/run/lab/volumes";

    private final Guest guest;
    private final AtomicInteger lastNumber = new AtomicInteger();

    Disks(Guest guest) {
        this.guest = guest;
    }

    /** A null_blk device that keeps its data in memory and takes discards. */
    public String memoryDevice(int sizeMib, int blockSize) {
        return nullBlk("size=" + sizeMib, "blocksize=" + blockSize, "memory_backed=1", "discard=1");
    }

    /** A null_blk device with the given configfs attributes, each as {@code name=value}. */
    public String nullBlk(String... attributes) {
        String name = "lab" + lastNumber.incrementAndGet();
        guest.run("""
                cd /sys/kernel/config/nullb
                mkdir %1$s
                for attribute in %2$s power=1; do echo "${attribute#*=}" >%1$s/"${attribute%%%%=*}"; done
                """, name, List.of(attributes));
        return "/dev/" + name;
    }

    /** Disks of scsi_debug with the given module parameters, once in a test class. They share their data. */
    public List<String> scsiDisks(int count, String... parameters) {
        guest.run("modprobe sd_mod; modprobe scsi_debug max_luns=%s %s", count, List.of(parameters));
        return Wait.until("the SCSI disks are there")
                .until(
                        () -> guest.run("find /dev -maxdepth 1 -name 'sd?' | sort")
                                .lines()
                                .toList(),
                        found -> found.size() == count);
    }

    /** A file of random bytes under {@link #VOLUMES}. */
    public String randomFile(String name, int sizeMib) {
        String path = VOLUMES + "/" + name;
        guest.run("head -c %sM /dev/urandom >%s", sizeMib, path);
        return path;
    }

    /** Mounts a file system on a new folder, which it returns. */
    public String mount(String device) {
        String folder = "/run/lab/mounts/" + lastNumber.incrementAndGet();
        guest.run("mkdir -p %2$s; mount %1$s %2$s", device, folder);
        return folder;
    }

    /** Makes an ext4 file system and mounts it on a new folder under {@link #VOLUMES}, which it returns. */
    public String ext4Volume(String device, String... mkfsOptions) {
        String folder = VOLUMES + "/ext4-" + lastNumber.incrementAndGet();
        guest.run(
                "mkfs.ext4 -q -b 4096 -E nodiscard %3$s %1$s; mkdir %2$s; mount %1$s %2$s",
                device, folder, List.of(mkfsOptions));
        return folder;
    }

    /** A device-mapper device with one target, such as {@code linear /dev/lab1 0}. */
    public Mapping map(int sizeMib, String target) {
        String name = "lab" + lastNumber.incrementAndGet();
        String number = guest.run("""
                [ -e /sys/module/dm_mod ] || modprobe dm-mod
                dmsetup create %1$s --table %2$s
                dmsetup info --columns --noheadings -o minor %1$s
                """, name, Mapping.table(sizeMib, target));
        return new Mapping(guest, name, "/dev/dm-" + number);
    }

    /** Whatever waits for a suspended device would hold up the rest of a reset. */
    void resumeAll() {
        guest.run("""
                shopt -s nullglob
                for mapping in /sys/block/dm-*/dm; do dmsetup resume "$(<"$mapping/name")"; done
                """);
    }

    void prepare() {
        guest.run("modprobe null_blk nr_devices=0; mkdir -p %s", VOLUMES);
    }

    void unmountAll() {
        guest.run(
                "findmnt --list --noheadings --output=TARGET | sed -n '\\|^/run/lab/|p' | tac | xargs -r -d '\\n' umount --lazy");
    }

    void removeAll() {
        guest.run("""
                shopt -s nullglob
                if [ -e /dev/mapper/control ]; then dmsetup remove_all; fi
                if [ -e /dev/loop-control ]; then losetup --detach-all; fi
                if [ -e /sys/module/scsi_debug ]; then rmmod scsi_debug; fi
                for device in /sys/kernel/config/nullb/*/; do rmdir "$device"; done
                find %s -mindepth 1 -delete
                """, VOLUMES);
    }
}
