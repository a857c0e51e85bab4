package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Service;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Linux host keeps one disk over several paths while they change. */
class MultipathIT extends GuestTest {
    private static final String[] PATIENT = {"--reconnect-delay=1", "--ctrl-loss-tmo=-1", "--nr-io-queues=1"};

    private Link link;
    private Wire wire;

    @BeforeAll
    void makeTheFabric() {
        link = fabrics.softRoce();
        wire = fabrics.wire();
    }

    private String path(Controller controller, String file) {
        return guest.run("cat /sys/class/nvme/%s/nvme*n1/%s", controller.name(), file);
    }

    private void awaitWritesOn(Controller controller) {
        Supplier<String> writes = () -> path(controller, "stat").split("\\s+", -1)[4];
        String before = writes.get();
        Wait.until("writes go through " + controller.name(), () -> !writes.get().equals(before));
    }

    private void setState(String listener, Controller controller, String state) {
        api.patch("/listeners/" + listener, Map.of("anaStates", Map.of("1", state)));
        Wait.until(
                controller.name() + " is " + state,
                () -> path(controller, "ana_state").equals(state));
    }

    @Test
    @Tag("long")
    void ioRidesThroughStateChangesAndALostDevice() {

        api.export("paths", Backend.newFile("paths", "8MiB"));
        api.listen("near", link.address(), Connect.PORT);
        api.listen("far", wire.target().address(), Connect.PORT);
        try (Controller near = host.connect(Connect.to(link.address(), "paths").with(PATIENT));
                Controller far = host.connect(wire.connect("paths").with(PATIENT))) {
            String disk = near.disk(1);
            assertThat(far.disk(1)).isEqualTo(disk);
            Fio.Run load = fio.startVerifying(disk);

            setState("near", near, "inaccessible");
            awaitWritesOn(far);
            setState("far", far, "inaccessible");
            setState("near", near, "non-optimized");
            awaitWritesOn(near);
            setState("far", far, "optimized");
            awaitWritesOn(far);
            assertThat(near.query("ana-log").findValuesAsText("state")).containsExactly("non-optimized");

            wire.target().removeDevice();
            Wait.until(
                    "the host gives the path up", () -> !far.attribute("state").equals("live"));
            awaitWritesOn(near);
            wire.target().addDevice();
            far.awaitState("live");
            setState("near", near, "inaccessible");
            awaitWritesOn(far);

            assertThat(load.stop().bytesRead()).isPositive();
        }
    }

    @Test
    void ioRidesThroughTheLossOfEitherTransport() {
        api.export("mixed", Backend.newFile("mixed", "8MiB"));
        api.listen("far", wire.target().address(), Connect.PORT);
        api.listenOnTcp("by-tcp", wire.target().address(), Connect.PORT);
        Connect how = wire.connect("mixed").with(PATIENT);

        try (Controller rdma = host.connect(how);
                Controller tcp = host.connect(how.overTcp().port(Connect.PORT))) {
            String disk = rdma.disk(1);
            assertThat(tcp.disk(1)).isEqualTo(disk);
            Fio.Run load = fio.startVerifying(disk);
            setState("by-tcp", tcp, "non-optimized");
            awaitWritesOn(rdma);

            wire.target().removeDevice();
            Wait.until("the host gives RDMA up", () -> !rdma.attribute("state").equals("live"));
            awaitWritesOn(tcp);
            wire.target().addDevice();
            rdma.awaitState("live");

            setState("by-tcp", tcp, "optimized");
            setState("far", rdma, "non-optimized");
            awaitWritesOn(tcp);
            wire.cutTcp();
            Wait.until("the host gives TCP up", () -> !tcp.attribute("state").equals("live"));
            awaitWritesOn(rdma);
            wire.mend();
            tcp.awaitState("live");
            awaitWritesOn(tcp);

            assertThat(load.stop().bytesRead()).isPositive();
        }
        api.delete("/listeners/by-tcp");
    }

    @Test
    @Tag("long")
    void twoTargetsAreRestartedInTurn() {
        List<Service> targets = List.of(service, lab.service(1).start(Launch.STANDARD));
        Backend backend = Backend.device(disks.memoryDevice(8, 512));
        var namespace =
                Map.of("nsid", 1, "backend", backend, "shared", true, "uuid", "0e4c8b52-7a3d-4d0e-9f11-5b6a7c8d9e0f");
        var controllers = new ArrayList<Controller>();
        for (int i = 0; i < 2; i++) {
            Api each = targets.get(i).api();
            each.put(
                    "/subsystems/pair",
                    Map.of(
                            "allowAnyHost",
                            true,
                            "serial",
                            "pair",
                            "namespaces",
                            List.of(namespace),
                            "controllerIdMin",
                            1 + 1000 * i,
                            "controllerIdMax",
                            1000 + 1000 * i));
            each.listen("pair", link.address(), 4421 + i);
            controllers.add(host.connect(
                    Connect.to(link.address(), "pair").port(4421 + i).with(PATIENT)));
        }
        String disk = controllers.getFirst().disk(1);
        assertThat(controllers.getLast().disk(1)).isEqualTo(disk);
        // Slowly, so that the load leaves an emulated processor to the target that is starting.
        Fio.Run load = fio.startVerifying(disk, "--rate_iops=100");

        for (int i = 0; i < 2; i++) {
            targets.get(i).stop();
            awaitWritesOn(controllers.get(1 - i));
            targets.get(i).start();
            controllers.get(i).awaitState("live");
        }

        assertThat(load.stop().bytesRead()).isPositive();
        controllers.forEach(Controller::disconnect);
    }
}
