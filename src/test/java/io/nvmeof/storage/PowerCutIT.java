package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cuts the power after every flush, FUA write and acknowledgement, and looks for each write that was called durable. */
class PowerCutIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:power";
    private static final int DISK_MIB = 10;
    private static final int LOG_MIB = 16;
    static final int STEPS = 15;

    enum Store {
        DEVICE(512),
        FILE(512),
        /** Sectors larger than the namespace's blocks rule out direct I/O. */
        FILE_THROUGH_THE_PAGE_CACHE(4096);

        private final int sectorBytes;

        Store(int sectorBytes) {
            this.sectorBytes = sectorBytes;
        }

        DurableWrites writes(int steps) {
            return new DurableWrites(name().hashCode(), steps);
        }
    }

    private Link link;

    @BeforeAll
    void listen() {
        link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
    }

    @ParameterizedTest
    @EnumSource
    void everyDurableWriteSurvives(Store store, @TempDir Path scratch) throws Exception {
        assertThat(losses(store, STEPS, "write back", scratch)).isEmpty();
    }

    /** For a disk that is said to have no cache, the kernel drops every flush and FUA, as if the target made none. */
    @ParameterizedTest
    @EnumSource
    void theCheckFailsOnceTheSyncIsTakenOut(Store store, @TempDir Path scratch) throws Exception {
        assertThat(losses(store, 2, "write through", scratch)).isNotEmpty();
    }

    @Test
    void deletingANamespaceSyncsWhatItsHostHasNotFlushed() {
        String device = disks.nullBlk("size=4", "memory_backed=1", "cache_size=4");
        String flushes = "awk '{print $16}' " + device.replace("/dev/", "/sys/block/") + "/stat";
        api.export(NQN, Backend.device(device));

        try (Controller controller = host.connect(link.address(), NQN)) {
            guest.run("nvme write %s --data-size=512 --data=/dev/urandom", controller.disk(1));
            assertThat(guest.run(flushes)).isEqualTo("0");
            api.delete("/subsystems/" + NQN + "/namespaces/1");

            Wait.until("the device is flushed", () -> !guest.run(flushes).equals("0"));
        }
    }

    private List<String> losses(Store store, int steps, String cacheMode, Path scratch) throws Exception {
        DurableWrites writes = store.writes(steps);
        WriteLog log = record(store, writes, cacheMode);
        List<String> losses = new ArrayList<>();
        int cuts = 0;
        while (log.replayToNextCut()) {
            if (log.lastMark().matches("\\d+")) {
                cuts++;
                byte[] found = store == Store.DEVICE ? log.disk() : recoverFile(log.disk(), scratch);
                List<Integer> lost = writes.lostBlocks(found, Integer.parseInt(log.lastMark()), !log.isAtMark());
                if (!lost.isEmpty()) {
                    losses.add("after step " + log.lastMark() + ", blocks " + lost);
                }
            }
        }
        System.out.println(store + ", " + cacheMode + ": " + losses.size() + " of " + cuts + " power cuts lost data");
        assertThat(cuts).isGreaterThanOrEqualTo(steps);
        return losses;
    }

    private WriteLog record(Store store, DurableWrites writes, String cacheMode) throws IOException {
        String logDevice = disks.memoryDevice(LOG_MIB, store.sectorBytes);
        Mapping logged =
                disks.map(DISK_MIB, "log-writes " + disks.memoryDevice(DISK_MIB, store.sectorBytes) + " " + logDevice);
        List<String> mounts = store == Store.DEVICE ? List.of() : List.of(disks.ext4Volume(logged.path()));
        api.export(
                NQN,
                store == Store.DEVICE
                        ? Backend.device(logged.path())
                        : new Backend("file", mounts.getFirst() + "/disk", Integer.toString(DurableWrites.DISK_BYTES)));
        guest.run("echo %s >%s/queue/write_cache", cacheMode, logged.sysfs());

        try (Controller controller = host.connect(link.address(), NQN)) {
            guest.run(writes.script(guest.folder(), controller.disk(1), logged.name()));
            guest.run("dmsetup message %s 0 mark end", logged.name());
        }

        api.delete("/subsystems/" + NQN);
        guest.run("""
                for folder in %1$s; do umount "$folder"; done
                dmsetup remove --retry %2$s
                dd if=%3$s of=/out/write.log bs=4M iflag=direct
                """, mounts, logged.name(), logDevice);
        return new WriteLog(Files.readAllBytes(guest.folder().resolve("write.log")), DISK_MIB << 20);
    }

    /** Replays the journal as a mount would. It runs outside the guest, where a cut costs milliseconds. */
    private static byte[] recoverFile(byte[] fileSystem, Path scratch) throws IOException, InterruptedException {
        Files.write(scratch.resolve("image"), fileSystem);
        Path file = Files.write(scratch.resolve("file"), new byte[0]);
        Process recovery = new ProcessBuilder("sh", "-ec", """
                        /sbin/e2fsck -y -E journal_only image
                        /sbin/debugfs -R 'dump /disk file' image
                        """)
                .directory(scratch.toFile())
                .redirectErrorStream(true)
                .redirectOutput(scratch.resolve("recovery.log").toFile())
                .start();
        assertThat(recovery.waitFor())
                .as(Files.readString(scratch.resolve("recovery.log")))
                .isZero();
        return Files.readAllBytes(file);
    }
}
