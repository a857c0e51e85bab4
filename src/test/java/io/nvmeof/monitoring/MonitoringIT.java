package io.nvmeof.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The health checks and meters of the packaged service, with no RDMA device. */
final class MonitoringIT {
    private static LocalService service;
    private static Api api;

    @BeforeAll
    static void start(@TempDir Path folder) {
        service = new LocalService(folder).with("NVMEOF_REACTORS", "2").with("NVMEOF_BUFFER_POOL_SIZE", "32MiB");
        api = service.start().api();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @BeforeEach
    void startEmpty() {
        api.put("/config?force=true", "{}");
    }

    private static Reply health(String probe) {
        return service.management("/q/health/" + probe);
    }

    @Test
    void anEmptyTargetIsHealthy() {
        assertThat(Stream.of("started", "live", "ready")
                        .map(probe -> health(probe).status()))
                .containsOnly(200);
    }

    @Test
    void aListenerWithNoDeviceFailsReadinessAndNotLiveness() {
        JsonNode status =
                api.put("/listeners/a", Map.of("address", "192.0.2.1")).get("status");
        assertThat(status.get("state").asText()).isEqualTo("waiting");
        assertThat(health("ready").status()).isEqualTo(503);
        assertThat(health("ready").body())
                .contains("listener a", status.get("reason").asText());
        assertThat(health("live").status()).isEqualTo(200);
        assertThat(service.metrics().sum("nvmeof_listeners", "waiting")).isEqualTo(1);
        assertThat(service.metrics().samples("nvmeof_listener_reachable"))
                .singleElement()
                .asString()
                .endsWith(" 0.0");
    }

    @Test
    void oneNamespaceKeepsTheTargetReadyAndALostOneIsNamed() throws IOException {
        Path disk = service.volumes().resolve("disk");
        api.export("s", Backend.memory("1MiB"), new Backend("file", disk.toString(), "1MiB"));
        Files.delete(disk);
        Wait.until("the loss is noticed", () -> service.metrics().sum("nvmeof_namespaces", "\"unavailable\"") == 1);
        assertThat(health("ready").orThrow().body()).contains("namespace 2 of subsystem 's'");
        assertThat(service.metrics().sum("nvmeof_namespace_available", "nsid=\"2\""))
                .isZero();
        api.patch("/subsystems/s/namespaces/1", Map.of("enabled", false));
        assertThat(health("ready").status()).isEqualTo(503);
        assertThat(health("live").status()).isEqualTo(200);
        assertThat(service.metrics().sum("nvmeof_namespaces", "disabled")).isEqualTo(1);
    }

    @Test
    void metersGoWithTheirObjectsAndCallersMakeNone() {
        api.put("/listeners/passing", Map.of("address", "::"));
        api.export("passing", Backend.nothing("1GiB"));
        assertThat(service.metrics().sum("nvmeof_namespace_size_bytes", "subsystem=\"passing\"", "nsid=\"1\""))
                .isEqualTo(1 << 30);
        api.put("/config?force=true", "{}");
        assertThat(api.send("GET", "/passing", "").status()).isEqualTo(404);
        assertThat(service.metrics().text()).doesNotContain("passing");
    }

    @Test
    void theManagementPortIsOnLoopbackAlone() throws IOException {
        String listening =
                ":%04X \\w+:0000 0A ".formatted(service.managementAddress().getPort());
        List<String> sockets = new ArrayList<>();
        try (DirectoryStream<Path> tables = Files.newDirectoryStream(Path.of("/proc/net"), "tcp*")) {
            for (Path table : tables) {
                sockets.addAll(Files.readAllLines(table));
            }
        }
        assertThat(sockets)
                .filteredOn(Pattern.compile(listening).asPredicate())
                .singleElement()
                .asString()
                .containsPattern("0100007F" + listening);
    }

    @Test
    void eachGroupThatHasANamespaceShowsItsState() {
        api.put("/listeners/a", Map.of("address", "::", "anaStates", Map.of("2", "inaccessible", "3", "inaccessible")));
        api.export("s", Backend.nothing("1GiB"), Backend.nothing("1GiB"));
        api.patch("/subsystems/s/namespaces/2", Map.of("anaGroup", 2));
        assertThat(service.metrics().samples("nvmeof_listener_ana_state"))
                .containsExactly(
                        "nvmeof_listener_ana_state{listener=\"a\",group=\"1\",state=\"optimized\"} 1.0",
                        "nvmeof_listener_ana_state{listener=\"a\",group=\"2\",state=\"inaccessible\"} 1.0");
    }

    @Test
    void aRecordOfADiskThatCannotBeStoredIsCounted() throws IOException {
        api.put("/subsystems/s", "{}");
        double before = service.metrics().sum("nvmeof_state_write_failures_total");
        Path disk = service.volumes().resolve("unrecorded");
        Path inTheWay = Files.createDirectories(service.stateFolder().resolve("disks.json.new/full"));
        try {
            Map<String, Backend> namespace = Map.of("backend", new Backend("file", disk.toString(), "1MiB"));
            assertThat(api.send("PUT", "/subsystems/s/namespaces/1", namespace).status())
                    .isEqualTo(507);
        } finally {
            Files.delete(inTheWay);
        }
        assertThat(disk).doesNotExist();
        assertThat(service.metrics().sum("nvmeof_state_write_failures_total")).isGreaterThan(before);
        assertThat(api.get("/events").findValuesAsText("type")).contains("state_not_stored");
    }

    @Test
    void aChangeThatCannotBeStoredIsAnEventAndIsCounted() throws IOException {
        double before = service.metrics().sum("nvmeof_state_write_failures_total");
        Path inTheWay = Files.createDirectories(service.stateFolder().resolve("config.json.new/full"));
        try {
            assertThat(api.send("PUT", "/subsystems/s", "{}").status()).isEqualTo(507);
        } finally {
            Files.delete(inTheWay);
        }
        assertThat(api.get("/events").findValuesAsText("type")).contains("state_not_stored");
        assertThat(service.metrics().sum("nvmeof_state_write_failures_total")).isGreaterThan(before);
    }

    @Test
    void eachReactorShowsItsShareOfTheBuffers() {
        assertThat(service.metrics().samples("nvmeof_buffer_pool_capacity_bytes"))
                .hasSize(2);
        assertThat(service.metrics().sum("nvmeof_buffer_pool_capacity_bytes")).isEqualTo(32 << 20);
    }

    @Test
    void theManualListsEveryMeterAndNoOther() throws IOException {
        List<String> served = service.metrics()
                .text()
                .lines()
                .filter(line -> line.startsWith("# TYPE nvmeof_"))
                .map(line -> line.split(" ", 4)[2])
                .toList();
        assertThat(Files.readAllLines(Path.of("docs/metrics.md")).stream()
                        .filter(line -> line.startsWith("| `nvmeof_"))
                        .map(line -> line.split("`", 3)[1].replaceFirst("_total$", "")))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(served);
    }
}
