package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.MIB;
import static io.nvmeof.pool.VolumeNode.assertProblem;
import static io.nvmeof.pool.VolumeNode.content;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Wait;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node's configuration and volumes are brought to an empty one. */
class NodeBackupIT {
    private static final String KEY = "DHHC-1:00:ia6zGodOr4SEG0Zzaw398rpY0wqipUWj4jWjUh4HWUz6aQ2n:";
    private static final byte[] DATA = content(4 * MIB, 1);

    @TempDir
    Path folder;

    private LocalService service(String name, String passphrase) throws IOException {
        return new LocalService(folder.resolve(name))
                .with(
                        "NVMEOF_BACKUP_KEY_FILE",
                        Files.writeString(folder.resolve(name + ".key"), passphrase)
                                .toString());
    }

    @Test
    void keysAndIdentitiesAreKeptAndNoBlankDiskIsServed() throws IOException {
        byte[] backup;
        byte[] archive;
        JsonNode before;
        try (VolumeNode old = new VolumeNode(service("old", "correct horse battery\n"))) {
            old.create("a", "default", DATA);
            old.copy("PUT", "/volumes/a/snapshots/s", "{}");
            old.export("s", "a");
            old.put("/subsystems/s/hosts/h", "{'dhchapKey': '" + KEY + "'}");
            old.delete("/volumes/a/snapshots/s");
            before = old.get("/config");
            old.copy("PUT", "/volumes/a/snapshots/s", "{}");
            archive = old.download("/volumes/a/snapshots/s/data?format=tar");
            backup = old.download("/config/backup");
        }
        assertThat(new String(backup, UTF_8)).doesNotContain("DHHC");

        try (VolumeNode empty = new VolumeNode(service("empty", "another passphrase"))) {
            assertProblem(empty.upload("/config/backup", backup), 400, "another passphrase");
            Files.writeString(folder.resolve("empty.key"), "\ufeff correct horse battery \r\n");

            assertThat(empty.upload("/config/backup", backup).orThrow().body())
                    .contains("is disabled, because", "so it is left out");

            assertThat(empty.get("/volumes/a").at("/status/state").asText()).isEqualTo("missing");
            assertProblem(
                    empty.send("PATCH", "/subsystems/s/namespaces/1", "{'enabled': true}"), 409, "does not exist");
            empty.upload("/volumes/a/data?format=tar", archive).orThrow();
            empty.enable("s", true);
            assertThat(empty.get("/config")).isEqualTo(before);
            assertThat(Files.readString(empty.service.stateFolder().resolve("config.json")))
                    .contains(KEY);
            try (HostController host = empty.connect("s")) {
                assertThat(host.io().ok(Cmd.read(1, 0, 4096)).bytes()).isEqualTo(Arrays.copyOf(DATA, 4096));
            }
        }
    }

    @Test
    void aFileDefinesVolumesWhichOutliveTheStateAndTheFile() throws IOException {
        Path file = Files.writeString(folder.resolve("config.yaml"), """
                volumes: [{name: a, size: 4MiB}]
                subsystems: [{nqn: s, allowAnyHost: true, namespaces: [{nsid: 1, backend: {type: volume, volume: a}}]}]
                """);
        try (VolumeNode node = new VolumeNode(new LocalService(folder)
                .with("NVMEOF_CONFIG_FILE", file.toString())
                .with("NVMEOF_API_VOLUME_DATA", "Off"))) {
            try (HostController host = node.connect("s")) {
                host.io().ok(Cmd.write(1, 0, Rig.filled(512, 7)));
            }
            node.copy("PUT", "/volumes/a/snapshots/s", "{}");
            assertProblem(node.send("PATCH", "/volumes/a", "{'size': '8MiB'}"), 409, "defined by the file");
            assertProblem(node.send("GET", "/volumes/a/data", ""), 403, "NVMEOF_API_VOLUME_DATA");
            assertProblem(node.send("GET", "/config/backup", ""), 409, "NVMEOF_BACKUP_KEY_FILE");
            Files.writeString(
                    file,
                    Files.readString(file).replace("4MiB}]", "4MiB}, {name: b, source: {volume: a, snapshot: s}}]"));
            Wait.until(
                    "the clone is made",
                    () -> node.send("GET", "/volumes/b", "").status() == 200);
            node.service.kill();
            Files.delete(node.service.stateFolder().resolve("config.json"));

            node.service.start();
            assertThat(node.namespace("s").at("/status/state").asText()).isEqualTo("available");
            assertThat(node.get("/volumes/b").at("/status/state").asText()).isEqualTo("ready");
            Files.writeString(file, "{}");

            Wait.until(
                    "the file has let go",
                    () -> !node.get("/volumes/a").get("status").has("file"));
            assertThat(Files.readAllBytes(node.service.volumes().resolve("a.img"))[0])
                    .isEqualTo((byte) 7);
        }
    }
}
