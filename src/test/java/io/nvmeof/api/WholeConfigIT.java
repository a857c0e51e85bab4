package io.nvmeof.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code PUT /config}, with real files. */
final class WholeConfigIT extends ApiTest {

    @Test
    void aWholeConfigurationIsAllOrNothing() throws IOException {
        put(NS + 1, file("old", "1MiB")).orThrow();
        JsonNode before = api.get("/config");
        String config =
                "{'listeners': [{'name': 'a', 'address': '::'}], 'subsystems': [{'nqn': 'other', 'namespaces': ["
                        + "{'nsid': 1, " + backend("old", ", 'size': '2MiB'") + "}, {'nsid': 2, "
                        + backend("new", ", 'size': '1MiB'") + "}%s]}]}";
        Files.createFile(volumes.resolve("empty"));

        assertProblem(
                put("/config", config.formatted(", {'nsid': 3, " + backend("empty", "") + "}")), 400, "namespace 3");
        assertProblem(put("/config?merge=true", config.formatted("")), 409, "'testnqn'");
        JsonNode planned = put("/config?dryRun=true", config.formatted("")).json();
        assertThat(api.get("/config")).isEqualTo(before);
        assertThat(volumes.resolve("new")).doesNotExist();
        assertThat(volumes.resolve("old")).hasSize(1 << 20);

        assertThat(put("/config", config.formatted("")).json().get("changes"))
                .hasSize(6)
                .isEqualTo(planned.get("changes"));
        JsonNode moved = api.get("/subsystems/other/namespaces/1").get("status");
        assertThat(moved)
                .isEqualTo(Json.parse("{\"state\": \"available\", \"sizeBytes\": 2097152, \"created\": true}"));
        assertProblem(api.send("PUT", "/config", before, Map.of("If-Match", "\"stale\"")), 412, "If-Match");
    }

    @Test
    void anImportFindsTheBlockSizeThatNvmetChose() throws IOException {
        Path disk = Files.write(volumes.resolve("disk"), new byte[16384]);
        String saved = """
                {'subsystems': [{'nqn': 'old', 'namespaces': [
                  {'nsid': 1, 'enable': 1, 'device': {'path': '%s'}},
                  {'nsid': 2, 'enable': 0, 'device': {'path': '%1$s-gone'}}]}]}""".formatted(disk);
        assertProblem(put("/config", "{'ports': []}"), 400, "format=nvmetcli");
        assertThat(put("/config?format=nvmetcli", saved).json().get("warnings")).isNotEmpty();
        JsonNode namespaces = api.get("/subsystems/old/namespaces");
        assertThat(namespaces.at("/0/blockSize").asLong())
                .isEqualTo(Math.min(4096, Files.getFileStore(disk).getBlockSize()));
        assertThat(namespaces.findValuesAsText("state")).containsExactly("available", "disabled");
    }

    @Test
    void anImportDoesNotGuessAtAMissingFile() throws IOException {
        String saved =
                "{'subsystems': [{'nqn': 'old', 'namespaces': [{'nsid': 1, 'enable': %d, 'device': {'path': '%s'}}]}]}";
        Path disk = Files.createDirectory(volumes.resolve("unmounted")).resolve("disk");
        assertProblem(put("/config?format=nvmetcli", saved.formatted(1, disk)), 400, "mount or restore it");
        assertProblem(put("/config?format=nvmetcli", saved.formatted(0, disk)), 400, "may lack a mount");
        assertThat(disk).doesNotExist();
    }
}
