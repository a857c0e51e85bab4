package io.nvmeof.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Edits;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.Dhchap;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Program;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Roles, force, groups, suspension, the drain and the audit log, with a host on TCP. */
final class OperatingIT extends ApiTest {
    private static final HostIdentity HOST = HostIdentity.named("operated");
    private static final String PROFILE = "/hosts/" + HOST.nqn();
    private static final Cmd READ = Cmd.read(1, 0, 512);
    private static final String MEMORY = "{'backend': {'type': 'memory', 'size': '1MiB'}}";

    private String[] newToken(String name, String role) {
        return new String[] {
            "Authorization",
            "Bearer "
                    + put("/tokens/" + name, "{'role': '" + role + "'}")
                            .json()
                            .get("token")
                            .asText()
        };
    }

    @AfterEach
    void forgetTheHost() {
        api.delete(S);
        api.delete(PROFILE);
    }

    @Test
    void aReaderMayOnlyReadAndNeitherDataNorKeys() {
        String[] reader = newToken("looks", "reader");

        for (OpenApi.Operation operation : OpenApi.operations()) {
            String path = operation.path().replace("/api/v1", "").replaceAll("\\{\\w+}", "1");
            boolean allowed = operation.verb().equals("GET") && !path.matches(".*/(data|backup)");
            assertThat(send(operation.verb(), path, "", reader).status())
                    .as("%s %s", operation.verb(), path)
                    .isIn(allowed ? List.of(200, 404) : List.of(403));
        }
        for (String path : List.of("/config/backup/", "/config/%62ackup", "/volumes/a/data/", "/volumes/a/%64ata")) {
            assertThat(send("GET", path, "", reader).status()).as(path).isIn(403, 404);
        }
    }

    @Test
    void aTokenIsShownOnceStoredAsAHashAndFollowsItsRoleAtOnce() throws IOException {
        String[] token = newToken("once", "Admin");
        String secret = token[1].replace("Bearer ", "");
        assertThat(send("PUT", S, "{}", token).status()).isEqualTo(200);

        assertThat(put("/tokens/once", "{'role': 'reader'}").json().has("token"))
                .isFalse();
        assertProblem(send("PUT", S, "{}", token), 403, "'once'");
        assertThat(api.get("/tokens") + "" + api.get("/config") + api.get("/audit") + service.log()
                        + Files.readString(service.stateFolder().resolve("config.json")))
                .doesNotContain(secret);

        api.delete("/tokens/once");
        assertProblem(send("GET", S, "", token), 401, "not valid");
    }

    @Test
    void aPurgeUnderAHostNeedsForceAndTheLogSaysWhoDidIt() {
        String[] alice = newToken("alice", "admin");
        put(S, "{'allowAnyHost': true}").orThrow();
        put(NS + 7, file("used", "1MiB")).orThrow();
        put(NS + 8, "{" + backend("hidden", ", 'size': '1MiB'") + ", 'hosts': []}")
                .orThrow();
        try (var _ = TcpWire.connect(service.listen("main"), HOST, "testnqn")) {
            assertProblem(send("DELETE", NS + "7?purge=true", ""), 409, HOST.nqn(), "force=true");
            assertProblem(send("DELETE", S + "?purge=true", ""), 409, "force=true");
            api.delete(NS + "8?purge=true");
            assertThat(volumes.resolve("used")).exists();

            send("DELETE", NS + "7?purge=true&force=true", "", alice).orThrow();
        }

        assertThat(volumes.resolve("used")).doesNotExist();
        JsonNode entry =
                api.get("/audit?subject=testnqn/7&action=delete&limit=1").get(0);
        assertThat(entry.get("actor").asText() + " " + entry.get("address").asText() + " " + entry.get("options"))
                .isEqualTo("alice 127.0.0.1 [\"force\",\"purge\"]");
        assertThat(entry.at("/before/backend/path").asText()).endsWith("/used");
    }

    @Test
    void aDocumentThatLeavesNothingNeedsForce() {
        assertProblem(put("/config", "{'subsystems': []}"), 409, "force=true");
        assertThat(put("/config?dryRun=true", "{}").json().get("warnings").toString())
                .contains("force=true");
        assertThat(api.get("/subsystems")).hasSize(1);

        put("/config?force=true", "{}").orThrow();
        assertThat(put("/config", "{}").status()).isEqualTo(200);
    }

    @Test
    void aGroupLetsAHostInUntilItLeaves() {
        InetSocketAddress listener = service.listen("main");
        put(S, "{'hostGroups': ['web']}").orThrow();
        put(NS + 1, MEMORY).orThrow();
        assertThat(connect(listener).status()).isEqualTo(Status.CONNECT_INVALID_HOST);

        put(PROFILE, "{'groups': ['db', 'web']}").orThrow();
        try (HostController host = TcpWire.connect(listener, HOST, "testnqn")) {
            host.io().ok(READ);

            put(PROFILE, "{'groups': ['db']}").orThrow();
            assertThat(api.get("/connections")).isEmpty();
        }
    }

    private static io.nvmeof.host.Reply connect(InetSocketAddress listener) {
        try (HostQueue admin = new HostQueue(TcpWire.dial(listener))) {
            return admin.call(Cmd.connect(HOST, "testnqn", ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES));
        }
    }

    @Test
    void aHostsKeyHoldsWhereItsEntryHasNone() {
        InetSocketAddress listener = service.listen("main");
        put(PROFILE, "{'groups': ['web'], 'dhchapKey': '" + Edits.key(1) + "'}").orThrow();

        for (String access : List.of("{'hostGroups': ['web']}", "{'hosts': ['" + HOST.nqn() + "']}")) {
            put(S, access).orThrow();
            assertThat(List.of(acceptsKey(listener, 1), acceptsKey(listener, 2)))
                    .containsExactly(true, false);
        }
        put(S + PROFILE, "{'dhchapKey': '" + Edits.key(2) + "'}").orThrow();
        assertThat(List.of(acceptsKey(listener, 1), acceptsKey(listener, 2))).containsExactly(false, true);
    }

    private static boolean acceptsKey(InetSocketAddress listener, int key) {
        try (HostQueue admin = new HostQueue(TcpWire.dial(listener))) {
            admin.ok(Cmd.connect(HOST, "testnqn", ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES));
            assertThat(admin.status(Cmd.configure(Registers.CC_ENABLE))).isEqualTo(Status.AUTHENTICATION_REQUIRED);
            return Dhchap.failure(
                            new Dhchap(admin, HOST.nqn(), "testnqn").authenticate(DhchapKey.parse(Edits.key(key))))
                    == 0;
        }
    }

    @Test
    void aDrainHoldsOverFilesAndWithTheAuditLogOverACrash(@TempDir Path own) throws IOException {
        int port = FreePorts.find(1).getFirst();
        Path file = Files.writeString(own.resolve("node.yaml"), """
            listeners: [{name: main, transport: tcp, address: 127.0.0.1, port: %d}]
            subsystems: [{nqn: s, allowAnyHost: true, namespaces: [{nsid: 1, backend: {type: memory, size: 1MiB}}]}]
            """.formatted(port));
        InetSocketAddress listener = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        try (LocalService node = new LocalService(own)
                .with("NVMEOF_CONFIG_FILE", file.toString())
                .start()) {
            try (HostController host = TcpWire.connect(listener, HOST, "s")) {
                host.io().ok(READ);
                JsonNode drain = node.api().put("/drain", "");
                assertThat(drain.at("/withoutOtherPath/0/hosts/0").asText()).isEqualTo(HOST.nqn());
                assertThat(node.api().put("/drain", drain)).isEqualTo(drain);
                assertThat(host.io().status(READ)).isEqualTo(Status.ANA_INACCESSIBLE);
            }
            node.kill();
            node.start();

            assertThat(node.management("/q/health/ready").status()).isEqualTo(503);
            assertThat(node.management("/q/health/live").status()).isEqualTo(200);
            assertThat(node.management("/q/metrics").body()).contains("nvmeof_drained 1.0");
            assertThat(node.api().get("/audit").findValuesAsText("actor"))
                    .containsExactly(file.toString(), file.toString(), file.toString(), "(NVMEOF_API_TOKEN)");
            try (HostController host = TcpWire.connect(listener, HOST, "s")) {
                assertThat(host.io().status(READ)).isEqualTo(Status.ANA_INACCESSIBLE);
                node.api().delete("/drain");
                host.io().ok(READ);
            }
            node.api().put("/subsystems/s/namespaces/2", MEMORY.replace('\'', '"'));
            assertProblem(node.api().send("PUT", "/config", "{}"), 409, "force=true");
        }
    }

    /** Configuration 6 and audit log 1. */
    @Test
    void whatWasStoredOfHostsTokensAndADrainOpensWhole(@TempDir Path own) throws IOException {
        Path fixture = Path.of("src/test/resources/io/nvmeof/control/operated-node");
        Program.run("cp", "-r", fixture.resolve("state"), own).orThrow();
        try (LocalService node = new LocalService(own).start()) {
            Map<String, String> reader = Map.of(
                    "Authorization",
                    "Bearer "
                            + Files.readString(fixture.resolve("reader-token")).strip());

            assertThat(node.api()
                            .put("/config", Files.readString(fixture.resolve("document.json")))
                            .get("changes"))
                    .isEmpty();
            assertThat(node.api().get("/hosts/h").at("/status/hasKey").asBoolean())
                    .isTrue();
            assertThat(node.api()
                            .send("GET", "/drain", "", reader)
                            .json()
                            .get("drained")
                            .asBoolean())
                    .isTrue();
            node.api().delete("/drain");
            assertThat(node.api().get("/audit").findValuesAsText("kind"))
                    .containsExactly("host", "subsystem", "namespace", "token", "drain", "drain");
        }
    }
}
