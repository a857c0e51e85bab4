package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Folders;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A node as earlier releases left it opens whole. {@code state-1} and the volumes were written by 7762add, and
 * {@code document.json} is its {@code GET /config}. {@code state-2} has configuration 2 and disk records 1.
 */
class StoredNodeIT {
    private static final Path FIXTURE = Path.of("src/test/resources/io/nvmeof/control/stored-node");
    private static final String SUBSYSTEM = "/subsystems/nqn.2026-01.com.example:disks";

    /** Stored paths are absolute, and this one is the same wherever the project lies. */
    private static final Path NODE = Path.of("/proc/self/cwd/target/stored-node");

    @ParameterizedTest
    @ValueSource(strings = {"state-1", "state-2"})
    void itsConfigurationReservationsAndVolumesAreAllThere(String state) throws IOException {
        if (Files.exists(NODE)) {
            Folders.delete(NODE);
        }
        copy(FIXTURE.resolve(state), NODE.resolve("state"));
        copy(FIXTURE.resolve("volumes"), NODE.resolve("volumes"));
        JsonNode document = Json.parse(Files.readString(FIXTURE.resolve("document.json")));

        try (LocalService service = new LocalService(NODE).with("NVMEOF_STORAGE_ROOTS", NODE + "/volumes")) {
            assertContains(service.start().api().get("/config"), document);
            assertThat(service.api().put("/config", document).get("changes")).isEmpty();
            service.api().patch(SUBSYSTEM + "/namespaces/2", Map.of("enabled", true));
            service.stop();

            JsonNode namespaces = service.start().api().get(SUBSYSTEM + "/namespaces");
            assertThat(namespaces.findValuesAsText("state")).hasSize(4).containsOnly("available");
            assertThat(namespaces.at("/0/status/reservations/registrants")).hasSize(2);
            for (String name : List.of("made", "disabled", "brought")) {
                assertThat(volume(name)).hasSameBinaryContentAs(FIXTURE.resolve("volumes/" + name));
            }
            service.api().delete(SUBSYSTEM + "?purge=true");
            try (Stream<Path> left = Files.list(NODE.resolve("volumes"))) {
                assertThat(left.toList()).isEqualTo(List.of(volume("brought")));
            }
        }
    }

    /** A later release may add fields. */
    private static void assertContains(JsonNode actual, JsonNode expected) {
        if (expected.isObject()) {
            expected.forEachEntry((name, value) -> assertContains(actual.path(name), value));
        } else if (expected.isArray()) {
            assertThat(actual).hasSameSizeAs(expected);
            for (int i = 0; i < expected.size(); i++) {
                assertContains(actual.get(i), expected.get(i));
            }
        } else {
            assertThat(actual.toString()).isEqualTo(expected.toString());
        }
    }

    private static Path volume(String name) {
        return NODE.resolve("volumes").resolve(name);
    }

    private static void copy(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
    }
}
