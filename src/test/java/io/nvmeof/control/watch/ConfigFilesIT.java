package io.nvmeof.control.watch;

import static io.nvmeof.config.Edits.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged service with the shipped pod's heap, and a file that is half-written, absent or outsized. */
class ConfigFilesIT {
    private static final String HEAD = """
            subsystems:
              - nqn: s
                hosts: [h]
                namespaces:
                  - nsid: 1
                    backend: {type: memory, size: 1M}
            """;
    private static final String TAIL = "        readOnly: true\n";
    private static final String HOST = "/subsystems/s/hosts/h";

    @TempDir
    Path folder;

    private Path file;
    private LocalService service;

    @BeforeEach
    void listTheFile() {
        file = folder.resolve("config.yaml");
        service = new LocalService(folder)
                .with("NVMEOF_CONFIG_FILE", "optional:" + file)
                .with("JAVA_TOOL_OPTIONS", "-Xmx512m");
    }

    @AfterEach
    void stop() {
        service.close();
    }

    private String readiness() {
        return service.management("/q/health/ready").body();
    }

    private void awaitProblem(String words) {
        Wait.until("health says " + words, () -> readiness().contains(words));
    }

    private void awaitNoProblem() {
        Wait.until("the file is in force", () -> !readiness().contains("refused file"));
    }

    private Reply putYaml(String document) {
        return service.api().send("PUT", "/config", document, Map.of("Content-Type", "application/yaml"));
    }

    @Test
    void aFileIsNotReadUntilItsWriterClosesItAlsoOverARestart() throws IOException {
        Files.writeString(file, HEAD + TAIL);
        JsonNode whole = service.start().api().get("/config");
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write(HEAD.getBytes(UTF_8));
            awaitProblem("still open for writing");
            assertThat(service.api().get("/config")).isEqualTo(whole);

            service.kill();
            assertThat(service.start().api().get("/config")).isEqualTo(whole);
            assertThat(readiness()).contains("still open for writing");
            out.write((TAIL + "    model: next\n").getBytes(UTF_8));
        }
        awaitNoProblem();
        assertThat(service.api().get("/config").at("/subsystems/0/model").asText())
                .isEqualTo("next");
        assertThat(service.api().get("/config").at("/subsystems/0/namespaces"))
                .isEqualTo(whole.at("/subsystems/0/namespaces"));
    }

    @Test
    void aFileThatWasCutIsGivenTimeToGrowAgain() throws IOException {
        Files.writeString(file, HEAD + TAIL);
        service.start();
        long cut = System.nanoTime();
        Files.writeString(file, HEAD);
        Wait.until(
                "the shorter file is applied",
                () -> !service.api()
                        .get("/subsystems/s/namespaces/1")
                        .get("readOnly")
                        .asBoolean());
        assertThat(Duration.ofNanos(System.nanoTime() - cut)).isGreaterThan(Duration.ofSeconds(2));
    }

    @Test
    void aFileThatIsAwayOverARestartCostsNoKeyOrSerialAndAnExpiredKeyIsErased() throws IOException {
        service.start().api().put("/subsystems/s", "{}");
        String serial = service.api().get("/subsystems/s").get("serial").asText();
        service.api().put(HOST, Map.of("dhchapKey", key(1)));
        service.api().put(HOST, Map.of("dhchapKey", key(2), "keyOverlapSeconds", 1));
        Path stored = service.stateFolder().resolve("config.json");
        Wait.until("the old key is erased")
                .untilAsserted(() -> assertThat(stored).content().doesNotContain(key(1)));

        Path away = Files.writeString(folder.resolve("away"), HEAD + TAIL + "    model: m\n");
        Files.copy(away, file);
        Wait.until(
                "the file has the host",
                () -> service.api().get(HOST).at("/status/file").isTextual());
        service.kill();
        Files.delete(file);
        assertThat(service.start().api().get("/subsystems")).isEmpty();

        Files.copy(away, file);
        Wait.until("the file is back", () -> !service.api().get("/subsystems").isEmpty());
        assertThat(service.api().get("/subsystems/s").get("serial").asText()).isEqualTo(serial);
        assertThat(service.api().get(HOST).get("authRequired").asBoolean()).isTrue();
        assertThat(stored).content().contains(key(2));
    }

    @Test
    void whatCannotBeADocumentIsRefusedAndTheWatcherGoesOn() throws Exception {
        StringBuilder aliases = new StringBuilder("a0: &a0 [x, x, x, x, x, x, x, x, x]\n");
        for (int i = 1; i <= 10; i++) {
            aliases.append("a%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ", ").repeat(9)));
        }
        service.start();
        for (Map.Entry<String, String> excess : Map.of(
                        "entries in one list", "subsystems:\n" + "- a\n".repeat(2_100_000),
                        "entries in all of its lists", aliases + "? *a10\n: x\n",
                        "characters in one comment", "{}\n# " + "x".repeat(4 << 20))
                .entrySet()) {
            Reply reply = putYaml(excess.getValue());
            assertThat(reply.status()).isEqualTo(400);
            assertThat(reply.body()).contains(excess.getKey());
            Files.writeString(file, excess.getValue());
            awaitProblem(excess.getKey());
        }
        Files.delete(file);
        assertThat(new ProcessBuilder("mkfifo", file.toString()).start().waitFor())
                .isZero();
        awaitProblem("not a regular file");

        Files.move(Files.writeString(folder.resolve("next"), HEAD), file, StandardCopyOption.ATOMIC_MOVE);
        awaitNoProblem();
        assertThat(service.management("/q/health/live").orThrow().body()).contains("file watcher");

        assertThat(putYaml("subsystems: [{nqn: t, hosts: [h]}]").status()).isEqualTo(200);
        assertThat(putYaml("subsystems:\n- nqn: t\n  listeners:\n").body()).contains("listeners: is blank");
        assertThat(putYaml("subsystems:\n- nqn: t\n  hosts:\n  # - h\n").status())
                .isEqualTo(200);
        assertThat(service.api().get("/subsystems/t/hosts")).isEmpty();
    }
}
