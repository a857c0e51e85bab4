package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A Linux host is revoked while a file system of the target is frozen. */
class HungMountIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:frozen";
    private static final String SUBSYSTEM = "/subsystems/" + NQN;

    private Mapping device;
    private String folder;

    @BeforeEach
    void mount() {
        device = disks.map(16, "linear " + disks.memoryDevice(16, 512) + " 0");
        folder = disks.ext4Volume(device.path());
    }

    @AfterEach
    void resetLab() {
        lab.reset();
    }

    @Test
    void aChangeThatWaitsForItsMountDelaysNoRevoking() {
        service.ensureRunning(Launch.STANDARD);
        String entry = connectAsListedHost();
        Map<String, Object> namespace = Map.of("backend", new Backend("file", folder + "/disk", "1MiB"));

        device.suspend();
        var creation = CompletableFuture.supplyAsync(() -> api.send("PUT", SUBSYSTEM + "/namespaces/2", namespace));
        Wait.until(
                "the change is stuck",
                () -> guest.run("cat /proc/%s/task/*/stat || true", service.pid())
                        .contains("(nvmeof-disk) D"));
        api.delete(entry);
        assertThat(creation).isNotDone();
        Wait.until("the host is gone", () -> api.get("/connections").isEmpty());

        device.resume();
        creation.join();
        Wait.until(
                "the namespace is made",
                () -> api.send("PUT", SUBSYSTEM + "/namespaces/2", namespace).status() < 300);
        assertThat(api.get(SUBSYSTEM + "/hosts")).isEmpty();
    }

    @Test
    @Tag("long")
    void aHostIsLockedOutWhileTheStateFolderIsFrozenAndStaysOutOnceItIsNot() {
        service.restart(Launch.STANDARD.with("NVMEOF_STATE_DIR", folder));
        String entry = connectAsListedHost();

        device.suspend();
        Reply refusal = api.send("DELETE", entry, "");
        assertThat(refusal.status()).isEqualTo(503);
        assertThat(refusal.body()).contains("the state folder does not answer");
        assertThat(api.get("/connections")).isEmpty();
        assertThat(api.send("GET", entry, "").status()).isEqualTo(200);

        device.resume();
        Wait.until("the change is stored", () -> api.send("GET", entry, "").status() == 404);
        assertThat(guest.run("cat %s/config.json", folder)).doesNotContain("hostNqn");
    }

    /** Returns the path of the host's entry. */
    private String connectAsListedHost() {
        Wire wire = fabrics.wire();
        api.listen("bound", wire.target().address(), Connect.PORT);
        api.export(NQN, Backend.memory("1MiB"));
        host.connect(wire.connect(NQN)).disk(1);
        String hostNqn = api.get("/connections").at("/0/hostNqn").asText();
        api.put(SUBSYSTEM, Map.of("hosts", List.of(hostNqn)));
        assertThat(api.get("/connections")).hasSize(1);
        return SUBSYSTEM + "/hosts/" + Api.segment(hostNqn);
    }
}
