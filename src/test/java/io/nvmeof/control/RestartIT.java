package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.ServiceLog;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A Linux host under load rides through the end of the process. A start is dear here, so each shows several things. */
final class RestartIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:restart";
    private static final String NAMESPACES = "/subsystems/" + NQN + "/namespaces/";
    private static final String MAPPED = "/dev/mapper/restart";

    @Test
    void verifiedIoRidesThroughAKillAndACleanStop() {
        Link link = fabrics.softRoce();
        String under = disks.memoryDevice(8, 512);
        map(under, "first-disk");
        api.listen("main", link.address(), Connect.PORT);
        api.export(NQN, Backend.newFile("busy", "16MiB"), Backend.newFile("lost", "8MiB"), Backend.device(MAPPED));
        api.put("/subsystems/" + NQN, Map.of("hosts", List.of(Host.NQN)));
        JsonNode config = api.get("/config");
        Controller controller = host.connect(Connect.to(link.address(), NQN).with("--reconnect-delay=1"));
        List<String> hostDisks = List.of(controller.disk(1), controller.disk(2), controller.disk(3));
        String identities = identities(controller);

        try (Fio.Run load = fio.startVerifying(controller.disk(1), "--iodepth=4")) {
            service.kill();
            guest.run("cd %s; mv lost away; dmsetup remove restart", Disks.VOLUMES);
            map(under, "second-disk");
            service.start();
            controller.awaitState("live");
            fio.awaitProgress(hostDisks.getFirst());

            assertThat(api.get("/config")).isEqualTo(config);
            assertUnavailable(2, "does not exist");
            assertUnavailable(3, "is now another disk");
            assertThat(guest.run("ls %s", Disks.VOLUMES).lines()).containsExactly("away", "busy");
            assertThat(service.health("ready").status()).isEqualTo(200);
            assertThat(service.health("ready").body()).contains("is now another disk");

            guest.run("cd %s; mv away lost", Disks.VOLUMES);
            Wait.until(
                    "the wrong disk is let go",
                    () -> guest.attempt("dmsetup remove restart").succeeded());
            map(under, "first-disk");
            Wait.until("both are served again", () -> state(2).equals("available") && state(3).equals("available"));

            assertThat(ServiceLog.withoutSlowThreads(service.stop().out()))
                    .contains("stopped in")
                    .doesNotContain("Stopping, although", "Exception");
            service.start();
            controller.awaitState("live");
            fio.awaitProgress(hostDisks.getFirst());
            assertThat(load.stop().bytesRead()).isPositive();
        }
        assertThat(List.of(controller.disk(1), controller.disk(2), controller.disk(3)))
                .isEqualTo(hostDisks);
        assertThat(identities(controller)).isEqualTo(identities);
        fio.verify(hostDisks.get(1), "--size=64k");
        fio.verify(hostDisks.get(2), "--size=64k");
    }

    private void map(String device, String uuid) {
        guest.run(
                "dmsetup create restart --uuid %s --table %s; dmsetup mknodes",
                uuid, "0 16384 linear " + device + " 0");
    }

    private String identities(Controller controller) {
        return controller.query("id-ctrl").get("sn").asText()
                + guest.run("for nsid in 1 2 3; do nvme ns-descs %s --namespace-id=$nsid; done", controller.path());
    }

    private String state(int nsid) {
        return api.get(NAMESPACES + nsid).at("/status/state").asText();
    }

    private void assertUnavailable(int nsid, String reason) {
        assertThat(state(nsid)).isEqualTo("unavailable");
        assertThat(api.get(NAMESPACES + nsid).at("/status/reason").asText()).contains(reason);
    }
}
