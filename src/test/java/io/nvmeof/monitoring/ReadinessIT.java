package io.nvmeof.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Reply;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Readiness on a real device, of a service that the {@code memlock} limit holds for. */
@Tag("long")
final class ReadinessIT extends GuestTest {
    private static final int POOL_MIB = 16;
    private static final String SUBSYSTEM = "/subsystems/ready";

    private Link link;

    @Override
    protected void startService() {
        service.ensureRunning(Launch.STANDARD
                .with("NVMEOF_BUFFER_POOL_SIZE", POOL_MIB + "MiB")
                .under("prlimit", "--memlock=" + ((2 * POOL_MIB) << 20), "setpriv", "--bounding-set=-ipc_lock"));
    }

    @BeforeAll
    void export() {
        link = fabrics.softRoce();
        api.listen("rdma", link.address(), Connect.PORT);
        api.export("ready", Backend.newFile("ready", "1MiB"));
    }

    private void setMemlock(int mib) {
        guest.run("prlimit --pid %s --memlock=%s:", service.pid(), mib << 20);
    }

    private void assertNotReady(String cause) {
        Reply ready = service.health("ready");
        assertThat(ready.status()).as(ready::toString).isEqualTo(503);
        assertThat(ready.body()).contains(cause);
        service.health("live").orThrow();
    }

    @Test
    void aLimitThatHoldsThePoolAndNoHostIsNamed() {
        setMemlock(POOL_MIB + 1);
        assertNotReady("memlock limit of " + ((POOL_MIB + 1) << 10) + " KiB");
        api.listenOnTcp("tcp", link.address(), Connect.TCP_PORT);
        assertThat(service.health("ready").orThrow().body()).contains("memlock limit");
        api.delete("/listeners/tcp");

        setMemlock(2 * POOL_MIB);
        service.health("ready").orThrow();

        // The pool would fit a second time, for io_uring, and would then leave no room for the next connect.
        for (int round = 0; round < 2; round++) {
            try (Controller controller = host.connect(link.address(), "ready")) {
                fio.verify(controller.disk(1), "--size=64k");
                service.health("ready").orThrow();
            }
        }
        assertThat(api.get("/events").toString()).contains("not registered with io_uring");
    }

    @Test
    void someNamespaceMustBeAccessibleThroughAListenerThatHostsCanReach() {
        api.put("/listeners/waiting", Map.of("address", "192.0.2.77"));
        api.patch("/listeners/rdma", Map.of("anaStates", Map.of("1", "inaccessible")));
        assertNotReady("inaccessible");
        assertThat(service.metrics().sum("nvmeof_listener_ana_state", "listener=\"rdma\"", "\"inaccessible\""))
                .isEqualTo(1);

        api.patch("/listeners/rdma", Map.of("anaStates", Map.of("1", "non-optimized")));
        service.health("ready").orThrow();

        api.patch(SUBSYSTEM, Map.of("listeners", List.of("waiting")));
        assertNotReady("not served");
        api.patch(SUBSYSTEM, "{\"listeners\": null}");
        service.health("ready").orThrow();
    }
}
