package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Wait;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Storage where the kernel denies io_uring, as a container runtime's default seccomp profile does. */
class AioIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:aio";
    private static final String SIZES = "--bssplit=4k/50:64k/20:128k/20:1m/10";

    private Link link;

    @Override
    protected void startService() {
        guest.run("echo 2 >/proc/sys/kernel/io_uring_disabled");
        try {
            // A launch of its own, so that the next class starts the service afresh.
            service.restart(Launch.STANDARD.with("LAB_WITHOUT_IO_URING", "true"));
        } finally {
            guest.run("echo 0 >/proc/sys/kernel/io_uring_disabled");
        }
    }

    @BeforeAll
    void listen() {
        link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
        assertThat(service.metrics().sum("nvmeof_storage_aio")).isOne();
    }

    @Test
    void devicesAndSparseFilesKeepWhatIsWrittenAndFlushed() {
        // It takes a transfer of 1 MiB in too many pieces to be split by the target, so the kernel asks for a thread.
        String narrow = disks.nullBlk("size=8", "memory_backed=1", "max_sectors=64");
        String folder = disks.ext4Volume(disks.memoryDevice(32, 512));
        api.export(
                NQN,
                Backend.device(disks.memoryDevice(8, 512)),
                Backend.device(narrow),
                new Backend("file", folder + "/disk", "8MiB"));
        Controller controller = host.connect(Connect.to(link.address(), NQN).patient());
        for (int nsid = 1; nsid <= 3; nsid++) {
            Fio.Report report = fio.verify(controller.disk(nsid), SIZES, "--iodepth=16", "--fsync=8");
            assertThat(report.bytesRead()).isPositive().isEqualTo(report.bytesWritten());
        }
        assertThat(guest.run("md5sum <%s", controller.disk(3))).isEqualTo(guest.run("md5sum <%s/disk", folder));
    }

    @Test
    void aFrozenFileSystemAndASuspendedDeviceHoldUpNoOtherDisk() {
        String folder = disks.ext4Volume(disks.memoryDevice(16, 512));
        Mapping device = disks.map(4, "linear " + disks.memoryDevice(4, 512) + " 0");
        api.export(
                NQN + "-frozen",
                new Backend("file", folder + "/disk", "4MiB"),
                Backend.device(device.path()),
                Backend.device(disks.memoryDevice(2, 512)));
        Controller controller =
                host.connect(Connect.to(link.address(), NQN + "-frozen").patient());
        List<String> hung = List.of(controller.disk(1), controller.disk(2));
        String healthy = controller.disk(3);
        guest.run("for path in /sys/class/nvme/*/nvme*n*; do echo 600000 >$path/queue/io_timeout; done");

        List<Fio.Run> stuck;
        device.suspend();
        guest.run("fsfreeze --freeze %s", folder);
        try {
            stuck = hung.stream()
                    .map(disk -> fio.start(
                            disk, "--rw=write", "--bs=64k", "--iodepth=8", "--verify=crc32c", "--verify_state_save=0"))
                    .toList();
            String inFlight = "awk '{sum += $2} END {print sum}' /sys/class/nvme/%s/nvme*n*/inflight";
            Wait.until(
                    "the host has sent its writes",
                    () -> guest.run(inFlight, controller.name()).equals("16"));
            assertThat(fio.verify(healthy, "--bs=64k", "--iodepth=8").bytesRead())
                    .isEqualTo(2 << 20);
            assertThat(service.health("live").status()).isEqualTo(200);
            assertThat(stuck).allMatch(run -> run.job().isRunning());
        } finally {
            guest.run("fsfreeze --unfreeze %s", folder);
            device.resume();
        }
        assertThat(stuck).allSatisfy(run -> assertThat(run.await().bytesRead()).isEqualTo(4 << 20));
    }
}
