package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.content;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Folders;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What this release stores of volumes opens whole: configuration 4, chores 1 and the configuration's backup 1. */
class StoredVolumesIT {
    private static final Path FIXTURE = Path.of("src/test/resources/io/nvmeof/pool");

    /** A chore's paths are absolute, and this one is the same wherever the project lies. */
    private static final Path NODE = Path.of("/proc/self/cwd/target/stored-volumes");

    private static final byte[] DATA = content(4096, 1);

    @Test
    void aNodeThatWasKilledDuringAnUploadAndItsBackup() throws IOException {
        if (Files.exists(NODE)) {
            Folders.delete(NODE);
        }
        Files.createDirectories(NODE);
        Program.run("cp", "-r", FIXTURE.resolve("state-4"), NODE.toRealPath().resolve("state"))
                .orThrow();
        JsonNode document = Json.parse(Files.readString(FIXTURE.resolve("document.json")));
        Path passphrase = Files.writeString(NODE.resolve("key"), "the passphrase of the fixture");

        try (VolumeNode node =
                new VolumeNode(new LocalService(NODE).with("NVMEOF_BACKUP_KEY_FILE", passphrase.toString()))) {
            assertThat(node.service.api().put("/config", document).get("changes"))
                    .isEmpty();
            assertThat(node.files()).containsExactly("a.img", "a@s.img", "b.img");
            assertThat(node.namespace("s").at("/status/state").asText()).isEqualTo("available");
            node.assertHolds("a/snapshots/s", DATA);

            node.delete("/subsystems/s");
            node.delete("/volumes/a?purge=false");
            node.upload("/config/backup", Files.readAllBytes(FIXTURE.resolve("backup-v1")))
                    .orThrow();

            assertThat(node.service.api().put("/config", document).get("changes"))
                    .isEmpty();
            assertThat(node.get("/subsystems/s/hosts/h").at("/status/hasKey").asBoolean())
                    .isTrue();
            node.assertHolds("a/snapshots/s", DATA);
        }
    }
}
