package io.nvmeof.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Executable;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the routes do to the files behind namespaces, and what they refuse to. */
final class FileBackendsIT extends ApiTest {

    @Test
    void aFileIsMadeGrownAndPurged() throws IOException {
        Path disk = volumes.resolve("disk 1");
        assertProblem(put(NS + 1, file(disk)), 400, "give a size");
        assertProblem(put(NS + 1, file("folder/disk", "1MiB")), 400, "folder", "does not exist");
        assertThat(put(NS + 1, file(disk, "1MiB"))
                        .json()
                        .at("/status/sizeBytes")
                        .asLong())
                .isEqualTo(1 << 20);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(disk)))
                .isEqualTo("rw-------");
        assertThat(put(NS + 1, file(disk, "3MiB"))
                        .json()
                        .at("/status/sizeBytes")
                        .asLong())
                .isEqualTo(3 << 20);
        assertProblem(put(NS + 1, file(disk, "2MiB")), 409, "can only grow");
        assertProblem(put(NS + 1, file("other", "3MiB")), 409, "backend", "disable it first");
        assertThat(disk).hasSize(3 << 20);

        put(NS + 2, "{'enabled': false, " + backend(disk, "") + "}").orThrow();
        assertProblem(send("DELETE", NS + "1?purge=true", ""), 409, "namespace 2");
        api.delete(NS + "2?purge=true");
        assertThat(disk).exists();
        api.delete(S + "?purge=true");
        assertThat(disk).doesNotExist();
    }

    @Test
    void aPathIsJustText() {
        String path = volumes + "/диск é; $(a)";
        JsonNode namespace = api.put(NS + 1, Map.of("backend", new Backend("file", path, "1MiB")));
        assertThat(namespace.at("/backend/path").asText()).isEqualTo(path);
        api.delete(NS + 1);
        assertThat(api.get("/storage").at("/0/unusedFiles").findValuesAsText("path"))
                .singleElement()
                .asString()
                .endsWith("/диск é; $(a)");
        api.put(NS + 1, namespace);
    }

    @Test
    void aFileThatTheTargetDidNotMakeKeepsItsBytes() throws IOException {
        Path disk = Files.writeString(volumes.resolve("own"), "x".repeat(8192));
        assertThat(put(NS + 1, file(disk, "4096"))
                        .json()
                        .at("/status/sizeBytes")
                        .asLong())
                .isEqualTo(8192);
        assertProblem(put(NS + 1, file(disk, "6144")), 409, "can only grow");
        assertThat(api.get("/storage").at("/0/unusedFiles")).isEmpty();
        api.delete(NS + "1?purge=true");
        assertThat(disk).hasContent("x".repeat(8192));

        JsonNode storage = api.get("/storage");
        assertThat(storage.at("/0/unusedFiles").findValuesAsText("path"))
                .containsExactly(disk.toRealPath().toString());
        assertThat(storage.at("/0/freeBytes").asLong())
                .isPositive()
                .isLessThan(storage.at("/0/capacityBytes").asLong());
        assertThat(storage.at("/1/unusedFiles")).isEmpty();
    }

    @Test
    void preallocationTakesTheSpaceOrFailsWithNoFile() throws Exception {
        put(NS + 1, "{" + backend("full", ", 'size': '4MiB', 'preallocate': true") + "}")
                .orThrow();
        put(NS + 2, file("sparse", "4MiB")).orThrow();
        Process stat = new ProcessBuilder("stat", "--format=%b", "full", "sparse")
                .directory(volumes.toFile())
                .start();
        List<Long> sectors = stat.inputReader(UTF_8).lines().map(Long::valueOf).toList();
        assertThat(sectors.get(0)).isGreaterThanOrEqualTo(8192);
        assertThat(sectors.get(1)).isLessThan(64);
        assertProblem(
                put(NS + 3, "{" + backend("huge", ", 'size': '512PiB', 'preallocate': true") + "}"), 507, "No space");
        assertThat(volumes.resolve("huge")).doesNotExist();
    }

    @Test
    void noPathLeavesTheRootsOrReachesTheTargetsOwnFiles() throws IOException {
        Path outside = Files.write(folder.resolve("outside"), new byte[4096]);
        Files.createSymbolicLink(volumes.resolve("link"), outside);
        Files.createSymbolicLink(volumes.resolve("dangling"), folder.resolve("unborn"));
        Files.createSymbolicLink(volumes.resolve("up"), Path.of(".."));
        Files.createSymbolicLink(volumes.resolve("loop"), Path.of("loop"));
        Files.createLink(volumes.resolve("hard"), service.stateFolder().resolve("lock"));

        for (Object path : List.of(outside, "link", "dangling", "up/outside", "up/unborn", volumes + "-sibling")) {
            assertProblem(put(NS + 1, file(path, "1MiB")), 400, "outside the storage roots");
        }
        assertProblem(put(NS + 1, file("../outside")), 400, "'..'");
        assertProblem(put(NS + 1, file("loop", "1MiB")), 400, "backend.path");
        for (String name :
                List.of("config.json", "config.json.new", "lock", "api-token", "reservations", "reservations/a.json")) {
            assertProblem(put(NS + 1, file(service.stateFolder().resolve(name), "1MiB")), 400, "own files");
        }
        assertProblem(put(NS + 1, file("hard", "1MiB")), 400, "own files");
        assertThat(outside).hasSize(4096);
        assertThat(folder.resolve("unborn")).doesNotExist();
    }

    @Test
    void onlyReadersShareABackendUnderAnyOfItsNames() throws IOException {
        put(NS + 1, file("disk", "1MiB")).orThrow();
        Files.createSymbolicLink(volumes.resolve("soft"), Path.of("disk"));
        Files.createLink(volumes.resolve("hard"), volumes.resolve("disk"));
        for (String name : List.of("disk", "./disk", "soft", "hard")) {
            assertProblem(put(NS + 2, file(name)), 409, "namespace 1 of subsystem 'testnqn'");
        }
        String reader = "{'readOnly': true, " + backend("hard", "") + "}";
        assertProblem(put(NS + 2, reader), 409, "namespace 1");
        assertThat(send("PATCH", NS + 1, "{'readOnly': true}")
                        .json()
                        .at("/status/state")
                        .asText())
                .isEqualTo("available");
        assertThat(put(NS + 2, reader).json().at("/status/state").asText()).isEqualTo("available");
        assertProblem(send("PATCH", NS + 1, "{'readOnly': false}"), 409, "namespace 2");
    }

    @Test
    void aMissingBackendIsUnavailableUntilItReturnsAndIsNeverMadeAgain() throws IOException {
        String body = file("disk", "1MiB");
        put(NS + 1, body).orThrow();
        assertThat(send("PATCH", NS + 1, "{'enabled': false}")
                        .json()
                        .at("/status/state")
                        .asText())
                .isEqualTo("disabled");
        Files.move(volumes.resolve("disk"), volumes.resolve("away"));

        JsonNode status = put(NS + 1, body).json().get("status");
        assertThat(status.get("state").asText()).isEqualTo("unavailable");
        assertThat(status.get("sizeBytes").asLong()).isEqualTo(1 << 20);
        assertProblem(put(NS + 1, file("disk", "2MiB")), 400, "only for a new namespace");
        assertThat(volumes.resolve("disk")).doesNotExist();
        assertThat(service.management("/q/health/ready").status()).isEqualTo(503);
        assertThat(service.management("/q/health/ready").body()).contains("does not exist");

        Files.createFile(volumes.resolve("disk"));
        Wait.until(
                "a blank file is turned down",
                () -> api.get(NS + 1).at("/status/reason").asText().contains("replaced"));
        Files.move(volumes.resolve("away"), volumes.resolve("disk"), StandardCopyOption.REPLACE_EXISTING);
        Wait.until("it is ready", () -> service.management("/q/health/ready").status() == 200);
    }

    @Test
    void onlyDisablingAcceptsAFileThatHasShrunk() throws IOException {
        Path disk = Files.write(volumes.resolve("disk"), new byte[16384]);
        put(NS + 1, file(disk)).orThrow();
        Files.write(disk, new byte[8192]);
        assertProblem(send("PATCH", NS + 1, "{'readOnly': true}"), 409, "shrunk");
        api.patch(NS + 1, Map.of("enabled", false));
        assertThat(api.patch(NS + 1, Map.of("enabled", true))
                        .at("/status/sizeBytes")
                        .asLong())
                .isEqualTo(8192);
    }

    @Test
    void twoTargetsOpenOneFileOnlyIfBothShareIt(@TempDir Path other) {
        String shared = "{'shared': true, " + backend("disk", "") + "}";
        put(NS + 1, file("disk", "1MiB")).orThrow();
        try (LocalService second = new LocalService(other).with("NVMEOF_STORAGE_ROOTS", volumes.toString())) {
            second.start().api().put(S, "{}");
            assertProblem(
                    second.api().send("PUT", NS + 1, shared.replace('\'', '"')),
                    409,
                    "('" + Executable.processName() + "') has locked it");
            assertThat(put(NS + 1, shared).json().at("/status/state").asText()).isEqualTo("available");
            second.api().put(NS + 1, shared.replace('\'', '"'));
            send("PATCH", NS + 1, "{'backend': {'size': '2MiB'}}").orThrow();
            Wait.until(
                    "the other target has followed",
                    () -> second.api().get(NS + 1).at("/status/sizeBytes").asLong() == 2 << 20);
        }
    }
}
