package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.Guest;
import io.nvmeof.lab.Lab;
import java.nio.file.Path;

/** A host that keeps writing and verifying a file on the disk at {@code /mnt}, beside a file that never changes. */
final class BusyHost {
    /** fio reads back what it wrote after this many writes. */
    private static final int BACKLOG = 32;

    private final Guest guest;
    private final Controller controller;
    private final String disk;
    private final String checksum;
    private final Fio.Run load;

    BusyHost(Lab lab, Controller controller) {
        this.guest = lab.guest();
        this.controller = controller;
        this.disk = controller.disk(1);
        checksum =
                guest.run("head -c 1M /dev/urandom | tee /mnt/kept | sha256sum; fallocate -l 4M /mnt/load; sync /mnt");
        load = lab.fio()
                .start(
                        "/mnt/load",
                        "--rw=randwrite",
                        "--bs=16k",
                        "--iodepth=4",
                        "--rate_iops=10",
                        "--time_based",
                        "--runtime=24h",
                        "--verify=crc32c",
                        "--verify_fatal=1",
                        "--verify_state_save=0",
                        "--verify_backlog=" + BACKLOG);
        assertUnharmed();
    }

    /** Waits until all that was written so far has been read back, and checks that no I/O has ever failed. */
    void assertUnharmed() {
        long before = reads();
        Node.await("the host verifies more data")
                .until(() -> !load.job().isRunning() || reads() >= before + 2 * BACKLOG);
        assertThat(load.job().isRunning()).as(load.job()::err).isTrue();
        assertThat(controller.attribute("state")).isEqualTo("live");
        assertThat(guest.run("dd if=/mnt/kept iflag=direct bs=1M status=none | sha256sum"))
                .isEqualTo(checksum);
        assertThat(guest.run("dmesg")).doesNotContain("I/O error", "EXT4-fs error", "failing I/O");
    }

    /** Ends the load, and checks the file system. */
    void finish() {
        assertThat(load.stop().bytesRead()).isPositive();
        guest.run("umount /mnt; e2fsck -fn %s", disk);
        controller.disconnect();
    }

    private long reads() {
        return Long.parseLong(guest.run(
                "read -r reads _ </sys/class/block/%s/stat; echo $reads",
                Path.of(disk).getFileName()));
    }
}
