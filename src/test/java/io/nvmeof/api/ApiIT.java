package io.nvmeof.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Edits;
import io.nvmeof.config.Limits;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The routes of the packaged service, with no RDMA device. One process serves all the tests. */
final class ApiIT {
    private static final String S = "/subsystems/testnqn";
    private static final String NS = S + "/namespaces/";
    private static final String MEMORY = "{'backend': {'type': 'memory', 'size': '1MiB'}}";

    @TempDir
    static Path folder;

    private static LocalService service;
    private static Api api;
    private static Path volumes;

    @BeforeAll
    static void start() throws IOException {
        service = new LocalService(folder);
        volumes = Files.createDirectories(folder.resolve("disks"));
        Files.writeString(folder.resolve("tokens"), "first\n");
        service.with("NVMEOF_STORAGE_ROOTS", volumes + " , " + service.stateFolder())
                .with("NVMEOF_API_TOKEN_FILE", folder.resolve("tokens").toString())
                .with("NVMEOF_MEMORY_BACKEND_LIMIT", "1GiB")
                .with("LC_ALL", "C.UTF-8")
                .start();
        api = service.api();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @BeforeEach
    void startWithOneEmptySubsystem() throws IOException {
        api.put("/config", "{}");
        api.put(S, "{}");
        try (Stream<Path> files = Files.list(volumes)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
    }

    /** Sends JSON that is written with single quotes. */
    private static Reply send(String method, String path, String body, String... header) {
        return api.send(
                method, path, body.replace('\'', '"'), header.length == 0 ? Map.of() : Map.of(header[0], header[1]));
    }

    private static Reply put(String path, String body) {
        return send("PUT", path, body);
    }

    private static String backend(Object path, String more) {
        return "'backend': {'type': 'file', 'path': '" + volumes.resolve(path.toString()) + "'" + more + "}";
    }

    private static String file(Object path) {
        return "{" + backend(path, "") + "}";
    }

    private static String file(Object path, String size) {
        return "{" + backend(path, ", 'size': '" + size + "'") + "}";
    }

    private static void assertProblem(Reply reply, int status, String... words) {
        assertThat(reply.status()).as("%s", reply).isEqualTo(status);
        assertThat(reply.headers().firstValue("Content-Type").orElseThrow()).startsWith("application/problem+json");
        assertThat(reply.json().get("status").asInt()).isEqualTo(status);
        assertThat(reply.json().get("detail").asText()).contains(words);
    }

    private static String tag(Reply reply) {
        return reply.headers().firstValue("ETag").orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /listeners/a                          | {'address': '192.0.2.1', 'probePort': 7174}
            /subsystems/nqn.2026-01.com.example:a | {'allowAnyHost': true, 'hosts': ['h']}
            /subsystems/testnqn/namespaces/3      | {'backend': {'type': 'null', 'size': '1TiB'}}
            /subsystems/testnqn/hosts/h           | {}
            /referrals/a                          | {'address': '2001:db8::1'}
            """)
    void everyObjectHasTheSameVerbs(String path, String body) {
        assertProblem(send("GET", path, ""), 404, "there is no");
        assertProblem(send("PATCH", path, "{}"), 404, "there is no");
        assertProblem(send("PUT", path, body, "If-Match", "*"), 412, "If-Match");
        Reply created = send("PUT", path, body, "If-None-Match", "*");
        assertThat(created.status()).isEqualTo(201);
        assertProblem(send("PUT", path, body, "If-None-Match", "*"), 412, "If-None-Match");

        for (Reply same : List.of(
                put(path, body),
                api.send("PUT", path, created.body(), Map.of("If-Match", tag(created))),
                send("PATCH", path, "{}"),
                send("GET", path, ""))) {
            assertThat(same.status()).isEqualTo(200);
            assertThat(same.json()).isEqualTo(created.json());
            assertThat(tag(same)).isEqualTo(tag(created));
        }
        assertThat(api.get(path.substring(0, path.lastIndexOf('/')))).contains(created.json());
        assertProblem(send("PATCH", path, "{'colour': null}"), 400, "colour");
        assertProblem(send("DELETE", path, "", "If-Match", "\"stale\""), 412, "If-Match");
        assertThat(send("DELETE", path, "").status()).isEqualTo(204);
        assertThat(send("DELETE", path, "").status()).isEqualTo(204);
        assertProblem(send("GET", path, ""), 404, "there is no");
    }

    @Test
    void membersNeedTheirSubsystem() {
        assertProblem(put("/subsystems/other/namespaces/1", MEMORY), 404, "subsystem 'other'");
        assertProblem(send("GET", "/subsystems/other/hosts", ""), 404, "subsystem 'other'");
        assertThat(send("DELETE", "/subsystems/other/hosts/h", "").status()).isEqualTo(204);
    }

    @Test
    void aPatchChangesWhatItNamesAndNullRestoresADefault() {
        put("/listeners/a", "{'address': '::'}").orThrow();
        JsonNode before =
                put(S, "{'listeners': ['a'], 'model': 'M', 'hosts': ['h']}").json();
        JsonNode after =
                send("PATCH", S, "{'listeners': null, 'allowAnyHost': true}").json();
        assertThat(after.has("listeners")).isFalse();
        assertThat(after.get("allowAnyHost").asBoolean()).isTrue();
        Stream.of("model", "serial", "hosts")
                .forEach(field -> assertThat(after.get(field)).isEqualTo(before.get(field)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"nqn.2026-01.com.example:a/b;c?d#e%f+g h", "диск \"<b>\" \\", "${HOME}", "a\u202eb"})
    void anNqnIsJustText(String nqn) {
        String path = "/subsystems/" + Api.segment(nqn);
        assertThat(api.put(path, "{}").get("nqn").asText()).isEqualTo(nqn);
        assertThat(api.put(path + "/hosts/" + Api.segment(nqn), "{}")
                        .get("hostNqn")
                        .asText())
                .isEqualTo(nqn);
        assertThat(service.metrics().text())
                .contains("subsystem=\"" + nqn.replace("\\", "\\\\").replace("\"", "\\\"") + "\"");
        api.delete(path);
        assertThat(service.metrics().samples("nvmeof_subsystem_connections")).hasSize(1);
    }

    @Test
    void badRequestsGetProblemDocuments() {
        assertThat(put(NS + 1, "{'backend': {'type': 'memory', 'size': 'big'}}")
                        .json()
                        .get("field")
                        .asText())
                .isEqualTo("backend.size");
        assertProblem(put(NS + "x", MEMORY), 400, "nsid");
        assertProblem(put(S, "{\n'a"), 400, "line 2");
        assertProblem(put(S, ""), 400, "empty");
        assertProblem(send("DELETE", S + ";2", ""), 400, "%3B");
        assertProblem(put("/subsystems/a%0Ab", "{}"), 400, "U+000A");
        assertProblem(put("/config?dryrun=true", "{}"), 400, "dryrun", "dryRun");
        assertProblem(put("/config?format=spdk", "{}"), 400, "format");
        assertProblem(send("POST", S, "{}"), 405, "no route");
        assertProblem(send("GET", "/nothing", ""), 404, "no route");
        assertProblem(
                put(NS + 1, "{'backend': {'type': 'memory', 'size': '2GiB'}}"), 409, "NVMEOF_MEMORY_BACKEND_LIMIT");
        assertProblem(put("/listeners/a", " ".repeat(1 << 20) + "{}"), 413, "65536");
        assertProblem(put("/config", " ".repeat(Limits.DOCUMENT_BYTES) + "{}"), 413, "33554432");
        assertThat(api.get("/subsystems")).hasSize(1);
    }

    @Test
    void aBodyMayBeYamlOrCarryCurlsDefaultType() {
        send("PUT", S, "serial: 0012", "Content-Type", "application/yaml").orThrow();
        Reply reply = send("PATCH", S, "{'model': '100% a&b'}", "Content-Type", "application/x-www-form-urlencoded");
        assertThat(reply.json().get("serial").asText()).isEqualTo("0012");
        assertThat(reply.json().get("model").asText()).isEqualTo("100% a&b");
    }

    @Test
    void theTokenIsCheckedBeforeTheBodyIsRead() throws IOException {
        for (String path : List.of("/api/v1/config", "//api/v1/../v1/config", "/")) {
            try (Socket socket = request("PUT " + path, "Content-Length: 1000000000")) {
                assertThat(reader(socket).readLine()).startsWith("HTTP/1.1 401");
            }
        }
        Reply wrong = service.api("wrong").send("GET", "/events", "", Map.of("Accept", "text/event-stream"));
        assertProblem(wrong, 401, "not valid");
        assertThat(wrong.headers().firstValue("WWW-Authenticate")).contains("Bearer");
    }

    @Test
    void theTokenFileIsReadAgainWhenItChanges() throws IOException {
        assertThat(service.api("first").get("/version").get("version").asText()).matches("\\d+\\.\\d+\\.\\d+.*");
        Files.writeString(folder.resolve("tokens"), "\uFEFFsecond \r\n\r\n# note\r\nthird");
        assertThat(Stream.of("first", "second", "# note", "third", "")
                        .map(token ->
                                service.api(token).send("GET", "/version", "").status()))
                .containsExactly(401, 200, 401, 200, 401);
        assertThat(service.log()).doesNotContain("second", LocalService.TOKEN);
    }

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
        assertProblem(send("PATCH", NS + 1, "{'readOnly': true}"), 409, "disable and enable");
        api.patch(NS + 1, Map.of("enabled", false));
        assertThat(api.patch(NS + 1, Map.of("enabled", true))
                        .at("/status/sizeBytes")
                        .asLong())
                .isEqualTo(8192);
    }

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
    void requestsSideBySideLoseNothingAndOneCreatorWins() {
        try (ExecutorService clients = Executors.newFixedThreadPool(8)) {
            List<CompletableFuture<Integer>> races = IntStream.rangeClosed(1, 32)
                    .mapToObj(nsid -> CompletableFuture.supplyAsync(
                            () -> {
                                put(NS + nsid, file("disk" + nsid, "1MiB")).orThrow();
                                return send("PUT", S + "/hosts/h", "{}", "If-None-Match", "*")
                                        .status();
                            },
                            clients))
                    .toList();
            assertThat(races.stream().map(CompletableFuture::join))
                    .containsOnly(201, 412)
                    .containsOnlyOnce(201);
        }
        assertThat(api.get(S + "/namespaces")).hasSize(32);
    }

    @Test
    void eventsAreListedAndStreamed() throws IOException {
        JsonNode history = api.get("/events");
        long last = history.get(history.size() - 1).get("id").asLong();
        put(S + "/hosts/first", "{}").orThrow();
        assertThat(api.get("/events?after=" + last).findValuesAsText("subject")).containsExactly("testnqn/first");
        assertProblem(send("GET", "/events?after=x", ""), 400, "after");

        String[] headers = {
            "Authorization: Bearer " + LocalService.TOKEN, "Accept: text/event-stream", "Last-Event-ID: " + last
        };
        try (Socket socket = request("GET /api/v1/events", headers)) {
            Iterator<String> data = reader(socket)
                    .lines()
                    .filter(line -> line.startsWith("data: "))
                    .iterator();
            assertThat(data.next()).contains("testnqn/first");
            put(S + "/hosts/second", "{}").orThrow();
            assertThat(Json.parse(data.next().substring(6)).get("reason").asText())
                    .isEqualTo("create host");
        }
    }

    @Test
    void streamsAreLimitedAndAClosedOneFreesItsPlace() throws IOException {
        List<Socket> sockets = new ArrayList<>();
        Supplier<String> open = () -> {
            try {
                sockets.add(request(
                        "GET /api/v1/events",
                        "Authorization: Bearer " + LocalService.TOKEN,
                        "Accept: text/event-stream"));
                return reader(sockets.getLast()).readLine();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        assertThat(Stream.generate(open)
                        .limit(EventStreams.MAX_STREAMS + 1)
                        .toList()
                        .getLast())
                .contains("503");
        for (Socket socket : sockets) {
            socket.close();
        }
        Wait.until("a place is free", () -> open.get().contains("200"));
        sockets.getLast().close();
    }

    @Test
    void everyDescribedOperationTakesItsExampleAndAnswersAsDescribed() {
        assertThat(service.management("/q/openapi?format=json").json().get("paths"))
                .hasSameSizeAs(OpenApi.DOCUMENT.get("paths"));
        List<String> verbs = List.of("PUT", "PATCH", "GET", "DELETE");
        List<OpenApi.Operation> operations = new ArrayList<>(OpenApi.operations());
        operations.sort(Comparator.comparingInt(operation -> verbs.indexOf(operation.verb())));
        for (OpenApi.Operation operation : operations) {
            String path = operation
                    .path()
                    .replace("/api/v1", "")
                    .replace("referrals/{name}", "referrals/rack-2")
                    .replace("{name}", "main")
                    .replace("{nqn}", "nqn.2026-01.com.example:disks")
                    .replace("{hostNqn}", "nqn.2026-01.com.example:host-1")
                    .replaceAll("\\{(nsid|id)}", "1");
            String body = operation.verb().equals("PATCH")
                    ? "{}"
                    : operation.bodySchema().at("/examples/0").toString();
            Reply reply = api.send(
                    operation.verb(), path, body.replace("/var/lib/nvmeof-target/volumes", volumes.toString()));
            if (operation.verb().equals("PUT")) {
                reply.orThrow();
            }
            JsonNode schema = operation.replySchema(reply.status());
            if (reply.status() != 204) {
                OpenApi.assertConforms(reply.json(), schema);
            }
            List<String> parameters = operation.queryParameters();
            assertProblem(
                    send(operation.verb(), path + "?other", body),
                    400,
                    "takes " + (parameters.isEmpty() ? "none" : parameters));
        }
    }

    @Test
    void aKeyGoesInAndNeverComesOut() {
        String host = S + "/hosts/h";
        Reply created =
                put(host, "{'dhchapKey': '%s', 'dhchapControllerKey': '%s'}".formatted(Edits.key(1), Edits.key(2)));
        assertThat(created.json().get("authRequired").asBoolean()).isTrue();
        assertThat(api.put(host, created.body())).isEqualTo(created.json());
        JsonNode rotated = api.patch(host, Map.of("dhchapKey", Edits.key(3), "keyOverlapSeconds", 600));
        assertThat(rotated.at("/status/hasControllerKey").asBoolean()).isTrue();
        assertThat(Instant.parse(rotated.at("/status/oldKeysExpireAt").asText()))
                .isAfter(Instant.now());
        Reply damaged = send("PATCH", host, "{'dhchapKey': '" + Edits.key(3).replaceFirst("AwMD", "AwME") + "'}");
        assertProblem(damaged, 400, "dhchapKey");
        assertThat(List.of(created, rotated, damaged, api.get("/config"), api.get(S), api.get("/events"), service.log())
                        .toString())
                .doesNotContain("AQEBAQEB", "AgICAgIC", "AwMDAwMD");
        JsonNode cleared = send("PATCH", host, "{'dhchapKey': null}").json();
        assertThat(cleared.get("authRequired").asBoolean()).isFalse();
        assertThat(cleared.at("/status/oldKeysExpireAt").isMissingNode()).isTrue();
    }

    @Test
    void twoTargetsOpenOneFileOnlyIfBothShareIt(@TempDir Path other) {
        String shared = "{'shared': true, " + backend("disk", "") + "}";
        put(NS + 1, file("disk", "1MiB")).orThrow();
        try (LocalService second = new LocalService(other).with("NVMEOF_STORAGE_ROOTS", volumes.toString())) {
            second.start().api().put(S, "{}");
            assertProblem(second.api().send("PUT", NS + 1, shared.replace('\'', '"')), 409, "in use");
            assertThat(put(NS + 1, shared).json().at("/status/state").asText()).isEqualTo("available");
            second.api().put(NS + 1, shared.replace('\'', '"'));
            send("PATCH", NS + 1, "{'backend': {'size': '2MiB'}}").orThrow();
            Wait.until(
                    "the other target has followed",
                    () -> second.api().get(NS + 1).at("/status/sizeBytes").asLong() == 2 << 20);
        }
    }

    private static Socket request(String line, String... headers) throws IOException {
        Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), service.address().getPort());
        socket.setSoTimeout((int) Wait.DEADLINE.toMillis());
        socket.getOutputStream()
                .write((line + " HTTP/1.1\r\nHost: test\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                        .getBytes(UTF_8));
        return socket;
    }

    private static BufferedReader reader(Socket socket) throws IOException {
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }
}
