package io.nvmeof.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.field.Limits;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What all routes have in common: verbs, conditions, bodies, refusals and their description. */
final class RoutesIT extends ApiTest {
    private static final String MEMORY = "{'backend': {'type': 'memory', 'size': '1MiB'}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /listeners/a                          | {'address': '192.0.2.1', 'probePort': 7174}
            /subsystems/nqn.2026-01.com.example:a | {'allowAnyHost': true, 'hosts': ['h']}
            /subsystems/testnqn/namespaces/3      | {'backend': {'type': 'null', 'size': '1TiB'}}
            /subsystems/testnqn/hosts/h           | {}
            /referrals/a                          | {'address': '2001:db8::1'}
            /hosts/h                              | {'groups': ['g'], 'limits': {'bytesPerSecond': '1MiB'}}
            /volumes/a                            | {'size': '1MiB', 'labels': {'k': 'v'}}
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
        assertThat(send("DELETE", S + "/hosts", "").body()).contains("no route");
        assertThat(send("DELETE", S + "/hosts/h/more", "").body()).contains("no route");
        assertThat(send("GET", S, "").status()).isEqualTo(200);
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
    void everyDescribedOperationTakesItsExampleAndAnswersAsDescribed() {
        assertThat(service.management("/q/openapi?format=json").json().get("paths"))
                .hasSameSizeAs(OpenApi.DOCUMENT.get("paths"));
        assertThat(service.management("/q/openapi").body())
                .contains("\nopenapi: ", "version: " + api.get("/version").path("version"));
        List<String> verbs = List.of("PUT", "PATCH", "GET", "DELETE");
        List<OpenApi.Operation> operations = new ArrayList<>(OpenApi.operations());
        // Their bodies are bytes, and they have tests of their own.
        operations.removeIf(operation -> operation.path().matches(".*/(data|backup)"));
        // What holds others is deleted after them.
        operations.sort(Comparator.<OpenApi.Operation>comparingInt(operation -> verbs.indexOf(operation.verb()))
                .thenComparingInt(operation ->
                        operation.verb().equals("DELETE") ? -operation.path().length() : 0));
        for (OpenApi.Operation operation : operations) {
            String path = operation
                    .path()
                    .replace("/api/v1", "")
                    .replace("referrals/{name}", "referrals/rack-2")
                    .replace("{name}", "main")
                    .replace("{snapshot}", "monday")
                    .replace("{nqn}", "nqn.2026-01.com.example:disks")
                    .replace("{hostNqn}", "nqn.2026-01.com.example:host-1")
                    .replaceAll("\\{(nsid|id)}", "1");
            String body = operation.verb().equals("PATCH")
                    ? "{}"
                    : operation.bodySchema().at("/examples/0").toString().replace("monitoring", "main");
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

    private static String tag(Reply reply) {
        return reply.headers().firstValue("ETag").orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/hosts/%2E%2E", "/hosts/%2e.", "/hosts/..", "/hosts/%2E%2E/", "/namespaces/%2E%2E?purge=true", "/%2E",
                "/hosts/h/../..", "/", "//", "/hosts//h", ";hosts", "/hosts/%zz"
            })
    void aPathThatWouldBeTidiedIntoAnotherIsRefused(String rest) throws IOException {
        put(S + "/hosts/h", "{}").orThrow();
        try (Socket socket = request("DELETE /api/v1" + S + rest, "Authorization: Bearer " + LocalService.TOKEN)) {
            assertThat(reader(socket).readLine()).startsWith("HTTP/1.1 400");
        }
        api.get(S + "/hosts/h");
    }

    @Test
    void aNameThatOnlyLooksLikeAPathIsAName() {
        for (String name : List.of("%2E%2E", "../..", "...")) {
            String host = S + "/hosts/" + Api.segment(name);
            assertThat(api.put(host, "{}").get("hostNqn").asText()).isEqualTo(name);
            api.delete(host);
        }
        assertThat(api.get(S).get("hosts")).isEmpty();
    }

    @Test
    void aBodyMayComeInChunksAndAfterAContinue() throws IOException {
        try (Socket socket = request(
                "PUT /api/v1" + S + "/hosts/h",
                "Authorization: Bearer " + LocalService.TOKEN,
                "Transfer-Encoding: chunked",
                "Expect: 100-continue")) {
            BufferedReader reply = reader(socket);
            assertThat(List.of(reply.readLine(), reply.readLine())).containsExactly("HTTP/1.1 100 Continue", "");
            socket.getOutputStream()
                    .write(("1\r\n{\r\nc000\r\n" + " ".repeat(0xc000) + "\r\n1\r\n}\r\n0\r\n\r\n").getBytes(UTF_8));
            assertThat(reply.readLine()).startsWith("HTTP/1.1 201");
        }
    }
}
