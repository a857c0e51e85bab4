package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Passthru;
import io.nvmeof.lab.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the Linux host makes of namespaces that change while it is connected. It is never told to rescan. */
class NamespaceChangesIT extends GuestTest {
    private Link link;

    @BeforeAll
    void listen() {
        link = fabrics.softRoce();
        api.listen("main", link.address(), Connect.PORT);
    }

    private String queueLimit(String disk, String name) {
        return guest.run(
                "cat /sys/block/%s/queue/%s", Path.of(disk).getFileName().toString(), name);
    }

    private static void awaitNamespaces(Controller controller, Integer... ids) {
        Wait.until("the host has " + List.of(ids))
                .until(() -> controller.disks().keySet().equals(Set.of(ids)));
    }

    @Test
    void addedGrownDisabledAndRemovedUnderLoad() {
        String second = "/subsystems/changing/namespaces/2";
        api.export("changing", Backend.memory("4MiB"));
        try (Controller controller = host.connect(link.address(), "changing")) {
            Fio.Run load = fio.startVerifying(controller.disk(1), "--rate_iops=200");

            api.put(second, Map.of("backend", Backend.newFile("growing", "4MiB"), "anaGroup", 7));
            String disk = controller.disk(2);
            api.patch(second, Map.of("backend", Map.of("size", "12MiB")));
            Wait.until(
                    "the disk grows",
                    () -> guest.run("blockdev --getsize64 %s", disk).equals("" + (12 << 20)));
            assertThat(fio.verify(disk, "--offset=11m").bytesRead()).isEqualTo(1 << 20);

            api.patch(second, Map.of("enabled", false));
            awaitNamespaces(controller, 1);
            api.patch(second, Map.of("enabled", true));
            try (Fio.Run doomed = fio.startVerifying(controller.disk(2))) {
                api.delete(second);
                awaitNamespaces(controller, 1);
                assertThat(doomed.job().await().succeeded()).isFalse();
            }
            assertThat(load.stop().bytesWritten()).isPositive();
        }
    }

    @Test
    void aNamespaceShowsOnlyToItsHosts() {
        api.export("chosen", Backend.memory("1MiB"));
        String second = "/subsystems/chosen/namespaces/2";
        api.put(second, Map.of("backend", Backend.memory("1MiB"), "hosts", List.of("someone-else")));
        try (Controller controller = host.connect(link.address(), "chosen")) {
            awaitNamespaces(controller, 1);
            assertThat(controller.query("list-ns").findValuesAsText("nsid")).containsExactly("1");
            api.patch(second, Map.of("hosts", List.of(Host.NQN)));
            awaitNamespaces(controller, 1, 2);
            api.patch(second, Map.of("hosts", List.of()));
            awaitNamespaces(controller, 1);
        }
    }

    @Test
    void theHostLearnsBlockSizesPreferredSizesAndWriteProtection() {
        String device = disks.map(
                        8, "striped 2 128 " + disks.memoryDevice(4, 4096) + " 0 " + disks.memoryDevice(4, 4096) + " 0")
                .path();
        api.export("traits", Backend.device(device));
        api.put("/subsystems/traits/namespaces/2", Map.of("backend", Backend.memory("1MiB"), "readOnly", true));
        try (Controller controller = host.connect(link.address(), "traits")) {
            String striped = controller.disk(1);
            assertThat(queueLimit(striped, "logical_block_size")).isEqualTo("4096");
            assertThat(queueLimit(striped, "optimal_io_size")).isEqualTo("131072");
            assertThat((controller
                                            .query("id-ns", "--namespace-id=1")
                                            .get("npdg")
                                            .asInt()
                                    + 1)
                            * 4096)
                    .isEqualTo(Integer.parseInt(queueLimit(device, "discard_granularity")));

            String readOnly = controller.disk(2);
            assertThat(queueLimit(readOnly, "logical_block_size")).isEqualTo("512");
            assertThat(guest.run("blockdev --getro %s", readOnly)).isEqualTo("1");
            assertThat(Passthru.status(guest.attempt("nvme write-zeroes %s -s 0 -c 0", readOnly)))
                    .isEqualTo(0x20);
        }
    }

    @Test
    void compareTellsEqualFromUnequal() {
        api.export("compared", Backend.file(disks.randomFile("compared", 1)));
        try (Controller controller = host.connect(link.address(), "compared")) {
            String compare = "nvme compare %s --start-block=%s --block-count=127 --data-size=65536 --data=%s/compared";
            assertThat(Passthru.status(guest.attempt(compare, controller.disk(1), 0, Disks.VOLUMES)))
                    .isZero();
            assertThat(Passthru.status(guest.attempt(compare, controller.disk(1), 1, Disks.VOLUMES)))
                    .isEqualTo(0x285);
        }
    }
}
