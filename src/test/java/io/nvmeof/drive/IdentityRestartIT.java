package io.nvmeof.drive;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Folders;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A disk's identity stays with its data over restarts, copies of the node, and beside a second target. */
final class IdentityRestartIT {
    private static final String S = "/subsystems/testnqn";
    private static final String NS = S + "/namespaces/";

    @TempDir
    Path folder;

    private Path root;
    private LocalService service;

    @BeforeEach
    void prepare() throws IOException {
        root = Files.createDirectory(folder.resolve("root"));
        service = serviceIn("node");
    }

    @AfterEach
    void end() {
        service.close();
    }

    @Test
    void swappedFilesAreUnavailableAfterAStopOrACrashUntilTheyAreSwappedBack() throws IOException {
        startWith("a", "b");
        for (Runnable end : List.<Runnable>of(service::stop, service::kill)) {
            end.run();
            swap();
            service.start();
            assertThat(statuses("state")).containsOnly("unavailable");
            assertThat(statuses("reason")).allMatch(reason -> reason.contains("is now another disk"));
            swap();
            Wait.until("both serve")
                    .untilAsserted(() -> assertThat(statuses("state")).containsOnly("available"));
        }
    }

    @Test
    void aPlainCopyOfANodeServesUnlessItsFilesAreMixedUp() throws Exception {
        startWith("a", "b");
        JsonNode config = service.api().get("/config");
        service.stop();
        replaceByPlainCopy(service.stateFolder());
        replaceByPlainCopy(root);

        swap();
        service.start();
        assertThat(statuses("state")).containsOnly("unavailable");
        swap();

        Wait.until("both serve")
                .untilAsserted(() -> assertThat(statuses("state")).containsOnly("available"));
        assertThat(service.api().get("/config")).isEqualTo(config);
        make(3, "c").orThrow();
    }

    @Test
    void noFileIsMadeInARootThatIsNotTheOneItWasUntilItIsAdopted() throws IOException {
        startWith("a");
        assertThat(service.log()).contains("starts with no stored state");
        service.stop();
        Files.move(root, folder.resolve("hidden"));
        Files.createDirectory(root);
        service.start();

        assertThat(service.log()).doesNotContain("starts with no stored state");
        assertThat(make(2, "b").toString()).contains("409", "is not the folder that it was");
        assertThat(root).isEmptyDirectory();
        assertThat(service.api().get("/storage").at("/0/changed").asText()).contains("/storage/adopt");

        service.api().post("/storage/adopt?root=" + root);
        make(2, "b").orThrow();
        assertThat(statuses("state")).containsExactly("unavailable", "available");
    }

    @Test
    void aRestoredStateFolderMakesNoFileInABareRootAndPurgesNoStranger() throws Exception {
        startWith("a");
        service.kill();
        replaceByPlainCopy(service.stateFolder());
        Files.move(root, folder.resolve("hidden"));
        Files.createDirectory(root);
        service.start();
        assertThat(make(2, "b").toString()).contains("409", "holds none of the files");

        Files.write(root.resolve("a"), new byte[1 << 20]);
        Wait.until("it has been looked at", () -> statuses("state").contains("available"));
        service.api().delete(NS + "1?purge=true");
        assertThat(root.resolve("a")).exists();
    }

    @Test
    void withTheStateLostTheTagsShowSwappedAndShortenedFiles() throws IOException {
        startWith("a", "b");
        JsonNode document = service.api().get("/config");
        document.findParents("existing").forEach(backend -> ((ObjectNode) backend).remove("existing"));
        service.stop();
        Folders.delete(service.stateFolder());
        service.start();

        swap();
        assertThat(service.api().send("PUT", "/config", document).toString()).contains("409", "it holds the disk");
        swap();
        Files.write(root.resolve("a"), new byte[4096]);
        assertThat(service.api().send("PUT", "/config", document).toString()).contains("409", "shrunk");
        assertThat(root.resolve("a")).hasSize(4096);
    }

    @Test
    void aFileThatASecondTargetServesIsNotPurged() throws IOException {
        startWith("a");
        try (LocalService second = serviceIn("second").start()) {
            second.api().put(S, "{}");
            for (boolean shared : List.of(false, true)) {
                service.api().patch(NS + 1, Map.of("shared", shared, "enabled", shared));
                second.api().put(NS + 1, Map.of("shared", shared, "backend", Backend.file(root + "/a")));

                assertThat(service.api().send("DELETE", NS + "1?purge=true", "").toString())
                        .contains("409", "in use by another target");
                assertThat(root.resolve("a")).exists();
                second.api().delete(NS + 1);
            }
        }
        assertThat(service.api().send("DELETE", NS + "1?purge=true", "").status())
                .isEqualTo(204);
        assertThat(root).isEmptyDirectory();
    }

    /** A crash between making a file and storing its namespace leaves it with this mode. */
    @Test
    void aFileThatACrashLeftBehindIsTheTargetsOwn() throws IOException {
        Files.setAttribute(Files.createFile(root.resolve("a")), "unix:mode", 0x380);
        startWith("a");
        assertThat(service.api().send("DELETE", NS + "1?purge=true", "").status())
                .isEqualTo(204);
        assertThat(root).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("long")
    void aLossIsRememberedOverARestartUntilTheNamespaceIsReopened(boolean storable) throws IOException {
        startWith("a");
        byte[] data = Files.readAllBytes(root.resolve("a"));
        // A folder in the way of the new record stands in for a file system that is full.
        Path obstacle = Files.createDirectories(service.stateFolder().resolve(storable ? "a/b" : "disks.json.new/b"));
        Files.write(root.resolve("a"), new byte[4096]);
        Wait.until("the loss is told", () -> service.log().contains("namespace_unavailable"));
        service.kill();
        Files.delete(obstacle);
        Files.write(root.resolve("a"), data);

        service.start();

        assertThat(statuses("reason")).singleElement().asString().contains("reopen");
        service.api().post(NS + "1/reopen");
        assertThat(service.stateFolder()).isDirectoryNotContaining("glob:**/loss-*");
        assertThat(statuses("state")).containsExactly("available");
    }

    @Test
    void aNamespaceThatAFileLeavesOutForAWhileKeepsItsIdentity() throws IOException {
        String without = "subsystems:\n- nqn: testnqn\n";
        String with =
                without + "  namespaces:\n  - {nsid: 1, backend: {type: file, path: " + root + "/a, size: 1MiB}}\n";
        Path file = define(with);
        service.with("NVMEOF_CONFIG_FILE", file.toString()).start();
        JsonNode first = service.api().get(NS + 1);

        define(without);
        Wait.until("it is gone", () -> statuses("state").isEmpty());
        service.kill();
        define(with);
        service.start();

        assertThat(service.api().get(NS + 1)).isEqualTo(first);
    }

    private Path define(String yaml) throws IOException {
        return Files.move(Files.writeString(folder.resolve("next"), yaml), folder.resolve("c.yaml"), REPLACE_EXISTING);
    }

    private LocalService serviceIn(String name) {
        return new LocalService(folder.resolve(name)).with("NVMEOF_STORAGE_ROOTS", root.toString());
    }

    private void startWith(String... names) throws IOException {
        service.start().api().put(S, "{}");
        for (int i = 0; i < names.length; i++) {
            make(i + 1, names[i]).orThrow();
            Files.writeString(root.resolve(names[i]), names[i].repeat(8192), StandardOpenOption.WRITE);
        }
    }

    private Reply make(int nsid, String name) {
        return service.api().send("PUT", NS + nsid, Map.of("backend", new Backend("file", root + "/" + name, "1MiB")));
    }

    private List<String> statuses(String field) {
        return service.api()
                .get(S + "/namespaces")
                .valueStream()
                .map(namespace -> namespace.at("/status/" + field).asText())
                .toList();
    }

    private void swap() throws IOException {
        Files.move(root.resolve("a"), root.resolve("t"));
        Files.move(root.resolve("b"), root.resolve("a"));
        Files.move(root.resolve("t"), root.resolve("b"));
    }

    private static void replaceByPlainCopy(Path original) throws Exception {
        Path aside = Files.move(original, Path.of(original + ".old"));
        assertThat(new ProcessBuilder("cp", "-r", aside.toString(), original.toString())
                        .start()
                        .waitFor())
                .isZero();
    }
}
