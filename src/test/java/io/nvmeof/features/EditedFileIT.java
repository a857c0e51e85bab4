package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The Linux host, while a configuration file is edited. */
class EditedFileIT extends GuestTest {
    private static final String FILE = "/tmp/edited.yaml";
    private static final String DISK = "{nsid: 1, backend: {type: memory, size: 1M}}";

    private String address;

    @Override
    protected void startService() {
        service.ensureRunning(Launch.STANDARD.with("NVMEOF_CONFIG_FILE", "optional:" + FILE));
    }

    @BeforeAll
    void listen() {
        address = fabrics.softRoce().address();
        api.listen("a", address, Connect.PORT);
        api.listen("b", address, Connect.PORT + 1);
    }

    private Connect to(String nqn) {
        return Connect.to(address, nqn).patient().with("--nr-io-queues=1");
    }

    private void await(String path, int status) {
        Wait.until(path + " answers " + status, () -> api.send("GET", path, "").status() == status);
    }

    @Test
    void aHostThatIsCommentedOutForAMomentStillNeedsItsKey() {
        String nqn = "nqn.2026-01.io.nvmeof:commented";
        String entry = "/subsystems/" + nqn + "/hosts/" + Host.NQN;
        String key = guest.run("nvme gen-dhchap-key --nqn=%s", Host.NQN);
        String document = "subsystems:\n- nqn: " + nqn + "\n  hosts:\n  %s- " + Host.NQN + "\n";
        api.put("/subsystems/" + nqn, Map.of("hosts", List.of(Map.of("hostNqn", Host.NQN, "dhchapKey", key))));
        guest.writeFile(FILE, document.formatted(""));
        Wait.until(
                "the file has the host", () -> api.get(entry).at("/status/file").isTextual());

        guest.writeFile(FILE, document.formatted("# "));
        await(entry, 404);
        guest.writeFile(FILE, document.formatted(""));
        await(entry, 200);

        assertThat(host.tryConnect(to(nqn)).succeeded()).isFalse();
        host.connect(to(nqn).with("--dhchap-secret=" + key)).disconnect();
    }

    @Test
    void aDiskStaysReadOnlyWhileTheWriterPausesBeforeThatLine() {
        String nqn = "nqn.2026-01.io.nvmeof:paused";
        String head = """
                subsystems:
                - nqn: %s
                  allowAnyHost: true
                  namespaces:
                  - nsid: 1
                    backend: {type: memory, size: 1M}
                """.formatted(nqn);
        guest.writeFile(FILE, head + "    readOnly: true\n");
        await("/subsystems/" + nqn, 200);
        try (Controller controller = host.connect(to(nqn));
                Job _ = guest.start("exec >%s; echo %s; exec sleep infinity", FILE, head)) {
            Wait.until("the pause is seen", () -> service.health("ready").body().contains("still open for writing"));
            assertThat(controller
                            .nvme("write-zeroes", "--namespace-id=1", "--block-count=0")
                            .err())
                    .containsIgnoringCase("write protected");
        }
    }

    @Test
    void aFileThatAddsADiskLeavesTheSubsystemItsListenersAndControllerIds() {
        String nqn = "nqn.2026-01.io.nvmeof:added";
        api.put("/subsystems/" + nqn, Map.of("allowAnyHost", true, "listeners", List.of("a"), "controllerIdMin", 100));
        guest.writeFile(FILE, "subsystems: [{nqn: '%s', namespaces: [%s]}]".formatted(nqn, DISK));
        await("/subsystems/" + nqn + "/namespaces/1", 200);

        assertThat(host.tryConnect(to(nqn).port(Connect.PORT + 1)).succeeded()).isFalse();
        try (Controller controller = host.connect(to(nqn))) {
            assertThat(Integer.parseInt(controller.attribute("cntlid"))).isGreaterThanOrEqualTo(100);
        }
    }
}
