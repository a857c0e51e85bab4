package io.nvmeof.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.LocalCeph;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Linux host on a volume in a real Ceph, which runs outside the guest. */
class CephFailoverIT extends GuestTest {
    private static final String[] PATIENT = {"--reconnect-delay=1", "--ctrl-loss-tmo=-1", "--nr-io-queues=1"};

    @Override
    protected void startService() {}

    private static Map<String, Object> subsystem(int target) {
        var namespace = Map.of(
                "nsid",
                1,
                "backend",
                Map.of("type", "volume", "volume", "a"),
                "shared",
                true,
                "uuid",
                "0e4c8b52-7a3d-4d0e-9f11-5b6a7c8d9e0f");
        return Map.of(
                "allowAnyHost",
                true,
                "serial",
                "pair",
                "namespaces",
                List.of(namespace),
                "controllerIdMin",
                1 + 1000 * target,
                "controllerIdMax",
                1000 + 1000 * target);
    }

    /** The targets are outside the guest too, where they start in a second, and so they serve TCP. */
    @Test
    void dataIsVerifiedWhileOneTargetIsKilledAndWhileOneIsStoppedAndResumed(@TempDir Path folder) throws IOException {
        try (LocalCeph ceph = new LocalCeph(folder.resolve("ceph"));
                LocalService first = new LocalService(folder.resolve("first"));
                LocalService second = new LocalService(folder.resolve("second"))) {
            List<Controller> paths = new ArrayList<>();
            for (LocalService target : List.of(first, second)) {
                int port = guest.reachablePorts().get(paths.size());
                target.start().api().put("/pools/ceph", ceph.pool());
                target.api().put("/volumes/a", Map.of("pool", "ceph", "size", "8MiB", "existing", !paths.isEmpty()));
                target.api().put("/subsystems/pair", subsystem(paths.size()));
                target.api().listenOnTcp("main", "127.0.0.1", port);
                paths.add(host.connect(
                        Connect.to(guest.outside(), "pair").overTcp().port(port).with(PATIENT)));
                awaitState(first, "available");
            }
            String disk = paths.getFirst().disk(1);
            Fio.Run load = fio.startVerifying(disk, "--rate_iops=200");

            first.kill();
            awaitState(second, "available");
            fio.awaitProgress(disk);
            first.start();
            paths.getFirst().awaitState("live");
            awaitState(first, "standby");

            second.signal("STOP");
            awaitState(first, "available");
            fio.awaitProgress(disk);
            second.signal("CONT");
            awaitState(second, "standby");
            paths.getLast().awaitState("live");
            fio.awaitProgress(disk);

            first.stop();
            awaitState(second, "available");
            fio.awaitProgress(disk);
            assertThat(load.stop().bytesRead()).isPositive();
            assertThat(Json.parse(ceph.run("ceph", "osd", "dump", "--format=json"))
                            .get("blocklist"))
                    .as("the two that were fenced")
                    .hasSize(2);
            host.disconnectAll();
        }
    }

    private static void awaitState(LocalService target, String state) {
        Wait.until("the namespace is " + state)
                .until(
                        () -> target.api().get("/subsystems/pair/namespaces/1").get("status"),
                        status -> status.get("state").asText().equals(state));
    }

    @Test
    @Tag("long")
    void aTargetInTheGuestServesItOverRdma(@TempDir Path folder) throws IOException {
        try (LocalCeph ceph = new LocalCeph(folder, guest.reachablePorts())) {
            // Ceph's daemons announce their addresses on loopback.
            guest.reachablePorts()
                    .forEach(port -> guest.start(
                            "exec socat TCP-LISTEN:%1$s,fork,reuseaddr,nodelay TCP:%2$s:%1$s,nodelay",
                            port, guest.outside()));
            // Started in a way of its own, so that it ends with this class, and its pool with it.
            service.ensureRunning(Launch.STANDARD.with("NVMEOF_REACTORS", "2"));
            Link link = fabrics.softRoce();
            api.listen("rdma", link.address(), Connect.PORT);
            Wait.until(
                    "Ceph answers",
                    () -> api.send("PUT", "/pools/ceph", ceph.pool()).status() / 100 == 2);
            api.put("/volumes/a", Map.of("pool", "ceph", "size", "8MiB"));
            api.put("/subsystems/pair", subsystem(0));
            try (Controller controller = host.connect(link.address(), "pair")) {
                assertThat(fio.verify(controller.disk(1), "--bsrange=512-1m", "--iodepth=8", "--size=4m")
                                .bytesRead())
                        .isPositive();
                guest.run(
                        "blkdiscard --zeroout --force %1$s; cmp -n 8388608 %1$s /dev/zero; blkdiscard --force %1$s",
                        controller.disk(1));
            }
        }
    }
}
