package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Mapping;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The sizes by which a host aligns its partitions and file systems. */
class DiskTopologyIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:topology";

    private record Sizes(int logical, int physical, int minimumIo, int optimalIo) {}

    private Controller controller;
    private List<String> drives;
    private int lastId = 1;

    @BeforeAll
    void connect() {
        Link link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
        api.export(NQN, Backend.memory("1MiB"));
        controller = host.connect(link.address(), NQN);
        drives = disks.scsiDisks(4, "dev_size_mb=16", "physblk_exp=3", "lbpu=1");
    }

    private String export(Backend backend, int blockSize) {
        api.put("/subsystems/" + NQN + "/namespaces/" + ++lastId, Map.of("backend", backend, "blockSize", blockSize));
        return controller.disk(lastId);
    }

    private int limit(String disk, String name) {
        return Integer.parseInt(guest.run("cat %s", disk.replace("/dev/", "/sys/block/") + "/queue/" + name));
    }

    private boolean isLinux61() {
        return guest.run("uname -r").startsWith("6.1.");
    }

    private Sizes sizes(String disk) {
        return new Sizes(
                limit(disk, "logical_block_size"),
                limit(disk, "physical_block_size"),
                limit(disk, "minimum_io_size"),
                limit(disk, "optimal_io_size"));
    }

    @Test
    void aDiskThatEmulatesSmallBlocksShowsItsLargeOnes() {
        String drive = drives.get(0);
        String disk = export(Backend.device(drive), 512);

        assertThat(sizes(disk)).isEqualTo(new Sizes(512, 4096, 4096, limit(drive, "optimal_io_size")));
        // Linux 6.1 discards in logical blocks, whatever it is told.
        assertThat(limit(disk, "discard_granularity")).isEqualTo(isLinux61() ? 512 : 4096);
    }

    @Test
    void aStripeShowsItsChunkAndItsWidth() {
        Mapping stripe = disks.map(8, "striped 2 128 %s 0 %s 0".formatted(drives.get(1), drives.get(2)));

        assertThat(sizes(export(Backend.device(stripe.path()), 1024)))
                .isEqualTo(new Sizes(1024, 4096, 64 << 10, 128 << 10));
    }

    @Test
    void aMisalignedMappingPromisesNoLargerAtomicWrite() {
        Mapping shifted = disks.map(8, "linear %s 1".formatted(drives.get(3)));

        assertThat(sizes(export(Backend.device(shifted.path()), 512)).physical())
                .isEqualTo(512);
    }

    @Test
    void aFileHasTheBlocksThatItWasGiven() {
        // An optimal write size of zero is one block to Linux 6.1, and none to 6.12.
        assertThat(sizes(export(Backend.newFile("topology", "1MiB"), 512)))
                .isEqualTo(new Sizes(512, 512, 512, isLinux61() ? 512 : 0));
    }
}
