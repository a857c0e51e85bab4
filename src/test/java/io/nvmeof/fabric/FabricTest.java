package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A guest test of the fabric, in which each test begins with no device and no configuration. */
abstract class FabricTest extends GuestTest {
    static final String NQN = "nqn.2026-01.io.nvmeof:fabric";
    static final int PORT = Connect.PORT;
    /** Where {@code udaddy} asks. */
    static final int PROBE_PORT = 7174;

    private long lastEventBefore;

    @BeforeEach
    void markEvents() {
        JsonNode events = api.get("/events?after=" + lastEventBefore);
        lastEventBefore = events.path(events.size() - 1).path("id").asLong(lastEventBefore);
    }

    @AfterEach
    void resetLab() {
        lab.reset();
    }

    /** The events of a type since the last {@link #markEvents}. */
    List<JsonNode> events(String type) {
        return events().filter(event -> event.path("type").asText().equals(type))
                .toList();
    }

    Stream<JsonNode> events() {
        return api.get("/events?after=" + lastEventBefore).valueStream();
    }

    KernelIds ids() {
        return new KernelIds(fabrics);
    }

    JsonNode listenerStatus(String name) {
        return api.get("/listeners/" + name).path("status");
    }

    void awaitWaiting(String name, String reason) {
        Wait.until(name + " waits").untilAsserted(() -> {
            JsonNode status = listenerStatus(name);
            assertThat(status.path("state").asText()).isEqualTo("waiting");
            assertThat(status.path("reason").asText()).contains(reason);
            assertThat(status.path("children")).isEmpty();
        });
    }

    /** Waits until the API and the kernel both say that it listens on exactly these devices. */
    void awaitListening(String name, String source, String... devices) {
        Wait.until(name + " listens on " + List.of(devices)).untilAsserted(() -> {
            JsonNode status = listenerStatus(name);
            assertThat(status.path("state").asText()).isEqualTo("listening");
            assertThat(status.path("children").findValuesAsText("device")).containsExactly(devices);
            assertThat(ids().devicesListening(source)).containsExactly(devices);
        });
    }

    void assertServes(String address) {
        assertThat(host.discover(Connect.toDiscovery(address)))
                .anyMatch(entry -> entry.path("subnqn").asText().equals(NQN));
    }

    Job startProbe(String address) {
        return guest.start("exec udaddy -s %s -C 0", address);
    }
}
