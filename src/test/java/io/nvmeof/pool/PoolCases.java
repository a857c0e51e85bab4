package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.MIB;
import static io.nvmeof.pool.VolumeNode.assertProblem;
import static io.nvmeof.pool.VolumeNode.content;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for a pool of any kind. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PoolCases {
    static final byte[] OLD = content(8 * MIB, 1);
    static final byte[] NEW = content(8 * MIB, 2);

    VolumeNode node;

    abstract String pool();

    /** Everything that is in the pool, as {@code volume} and {@code volume@snapshot}. */
    abstract List<String> images();

    @AfterEach
    void deletingEverythingLeavesNothing() {
        node.clear();
        Wait.until("the pool is empty").untilAsserted(() -> assertThat(images()).isEmpty());
    }

    @Test
    void aVolumeIsSeededServedGrownAndNotDeletedWhileInUse() {
        node.create("a", pool(), OLD);
        node.export("s", "a");
        try (HostController host = node.connect("s")) {
            assertThat(host.io().ok(Cmd.read(1, 0, 4096)).bytes()).isEqualTo(Arrays.copyOf(OLD, 4096));
            assertThat(host.io().status(Cmd.read(1, OLD.length / 512, 512))).isEqualTo(Status.LBA_OUT_OF_RANGE);

            JsonNode status = node.send("PATCH", "/volumes/a", "{'size': '16MiB'}")
                    .orThrow()
                    .json()
                    .get("status");

            assertThat(status.get("sizeBytes").asLong()).isEqualTo(16 * MIB);
            assertThat(status.get("allocatedBytes").asLong()).isBetween(5L * MIB, 8L * MIB);
            assertThat(status.get("usedBy").toString())
                    .isEqualTo("[{\"subsystem\":\"s\",\"nsid\":1,\"enabled\":true}]");
            host.io().ok(Cmd.write(1, OLD.length / 512, Rig.filled(4096, 7)));
            host.io().ok(Cmd.flush(1));
            assertThat(host.io().ok(Cmd.read(1, OLD.length / 512, 4096)).bytes())
                    .containsOnly(7);
            host.io().ok(Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, OLD.length / 512, 8));
            host.io().ok(Cmd.discard(1, 3 * 8192, 8192));
        }
        node.assertHolds("a", Arrays.copyOf(OLD, 16 * MIB));
        assertProblem(node.send("PATCH", "/volumes/a", "{'size': '8MiB'}"), 409, "can only grow");
        assertProblem(node.send("PATCH", "/volumes/a", "{'size': '15TiB'}"), 409, "maxVolumeSize");
        assertProblem(node.send("DELETE", "/volumes/a", ""), 409, "in use by namespace 1");
        assertProblem(node.upload("/volumes/a/data", new byte[512]), 409, "disable that namespace");
    }

    @Test
    void aCloneOutlivesItsSnapshotAndItsSource() {
        node.create("a", pool(), OLD);
        node.copy("PUT", "/volumes/a/snapshots/s", "{}");
        node.upload("/volumes/a/data", NEW).orThrow();
        node.copy("PUT", "/volumes/b", "{'source': {'volume': 'a', 'snapshot': 's'}, 'size': '9MiB'}");
        node.copy("PUT", "/volumes/c", "{'source': {'volume': 'a'}}");
        node.copy("PUT", "/volumes/d", "{'source': {'volume': 'a'}, 'pool': 'default'}");
        node.copy("PUT", "/volumes/e", "{'source': {'volume': 'd'}, 'pool': '" + pool() + "'}");

        assertProblem(node.send("DELETE", "/volumes/a", ""), 409, "has snapshots");
        node.delete("/volumes/a?force=true");
        node.delete("/volumes/d");

        assertThat(images()).containsExactlyInAnyOrder("b", "c", "e");
        node.assertHolds("b", Arrays.copyOf(OLD, 9 * MIB));
        node.assertHolds("c", NEW);
        node.assertHolds("e", NEW);
        node.create("f", pool(), Rig.filled(9 * MIB, 9));
        node.upload("/volumes/f/data?format=tar", node.download("/volumes/b/data?format=tar"))
                .orThrow();
        node.assertHolds("f", Arrays.copyOf(OLD, 9 * MIB));
        assertThat(node.send("PUT", "/volumes/b", "{'source': {'volume': 'a', 'snapshot': 's'}}")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aRollbackNeedsADisabledNamespaceWhichKeepsItsIdentity() {
        node.create("a", pool(), OLD);
        node.copy("PUT", "/volumes/a/snapshots/s", "{}");
        node.send("PATCH", "/volumes/a", "{'size': '9MiB'}").orThrow();
        node.export("s", "a");
        JsonNode uuid = node.namespace("s").get("uuid");
        try (HostController host = node.connect("s")) {
            host.io().ok(Cmd.write(1, 0, Rig.filled(4096, 7)));
        }
        node.copy("PUT", "/volumes/a/snapshots/later", "{}");
        assertProblem(node.send("POST", "/volumes/a/snapshots/s/rollback", ""), 409, "in use");
        node.enable("s", false);
        assertProblem(node.send("POST", "/volumes/a/snapshots/other/rollback", ""), 404, "snapshot 'other'");

        node.copy("POST", "/volumes/a/snapshots/s/rollback", "");

        node.enable("s", true);
        assertThat(node.namespace("s").get("uuid")).isEqualTo(uuid);
        try (HostController host = node.connect("s")) {
            assertThat(host.io().ok(Cmd.read(1, 0, 4096)).bytes()).isEqualTo(Arrays.copyOf(OLD, 4096));
        }
        node.assertHolds("a", Arrays.copyOf(OLD, 9 * MIB));
        assertThat(node.download("/volumes/a/snapshots/later/data")[0]).isEqualTo((byte) 7);
    }

    @Test
    void snapshotsOfSeveralVolumesHaveOneInstantWhileAHostWrites() {
        List<byte[]> initial = List.of(content(48 * MIB, 3), OLD);
        node.create("a", pool(), initial.get(0));
        node.create("b", "default", initial.get(1));
        node.export("s", "a", "b");
        try (HostController host = node.connect("s");
                History history = new History(host.io(), initial)) {
            for (String name : List.of("first", "second")) {
                int before = history.acknowledged();
                node.put("/snapshots/" + name, "{'volumes': ['a', 'b']}");
                int after = history.acknowledged();
                node.awaitReady("/volumes/a/snapshots/" + name);
                history.awaitMore();

                history.assertOneInstant(
                        Stream.of("a", "b")
                                .map(volume -> node.download("/volumes/" + volume + "/snapshots/" + name + "/data"))
                                .toList(),
                        before,
                        after);
            }
        }
        assertThat(node.send("PUT", "/snapshots/first", "{'volumes': ['b', 'a']}")
                        .status())
                .isEqualTo(200);
        node.delete("/volumes/b/snapshots/first");
        assertProblem(node.send("PUT", "/snapshots/first", "{'volumes': ['a', 'b']}"), 409, "another instant");
    }

    @ParameterizedTest
    @ValueSource(strings = {"raw", "tar"})
    void aDownloadIsOfOneInstantWhileAHostWrites(String format) throws IOException {
        byte[] initial = content(48 * MIB, 4);
        node.create("a", pool(), initial);
        node.put("/volumes/b", "{'size': '48MiB'}");
        node.export("s", "a");
        try (HostController host = node.connect("s");
                History history = new History(host.io(), List.of(initial))) {
            int before = history.acknowledged();
            try (Socket socket = node.begin("GET", "/volumes/a/data?format=" + format)) {
                InputStream reply = socket.getInputStream();
                for (String head = ""; !head.endsWith("\r\n\r\n"); ) {
                    head += new String(reply.readNBytes(1), UTF_8);
                    assertThat(head + "HTTP/1.1 200".substring(Math.min(12, head.length())))
                            .startsWith("HTTP/1.1 200");
                }
                int after = history.acknowledged();
                history.awaitMore();
                history.awaitMore();

                node.upload("/volumes/b/data?format=" + format, reply.readAllBytes())
                        .orThrow();

                history.assertOneInstant(List.of(node.download("/volumes/b/data")), before, after);
            }
        }
    }

    @Test
    void anUploadThatBreaksOffIsNeverServedAndCanBeResumed() throws IOException {
        node.create("a", pool(), OLD);
        try (Socket socket = node.begin("PUT", "/volumes/a/data", "Content-Length: " + NEW.length)) {
            socket.getOutputStream().write(NEW, 0, 3 * MIB + 77);
            Wait.until(
                    "it has arrived",
                    () -> node.get("/volumes/a")
                                    .at("/status/upload/receivedBytes")
                                    .asInt()
                            == 3 * MIB + 77);
        }
        node.assertHolds("a", OLD);
        assertProblem(rest(4 * MIB, 4 * MIB + 1), 409, "go on from there");

        assertThat(rest(3 * MIB, 5 * MIB + 1).status()).isEqualTo(202);
        node.assertHolds("a", OLD);
        assertThat(rest(5 * MIB + 1, NEW.length).status()).isEqualTo(200);

        node.assertHolds("a", NEW);
        assertThat(images()).containsExactly("a");
        assertThat(rest(0, 100).status()).isEqualTo(202);
    }

    private Reply rest(int from, int to) {
        return node.upload(
                "/volumes/a/data",
                Arrays.copyOfRange(NEW, from, to),
                "Content-Range",
                "bytes %d-%d/%d".formatted(from, to - 1, NEW.length));
    }

    @Test
    void anImageThatIsThereIsTakenOnlyOnRequestAndIsThenKept() {
        node.create("a", pool(), OLD);
        node.copy("PUT", "/volumes/a/snapshots/s", "{'labels': {'why': 'nightly'}}");
        JsonNode saved = node.get("/volumes/a");
        node.delete("/volumes/a?purge=false");

        assertProblem(
                node.send("PUT", "/volumes/a", "{'pool': '" + pool() + "', 'size': '8MiB'}"), 409, "is there already");
        assertProblem(
                node.send("PUT", "/volumes/b", "{'pool': '" + pool() + "', 'existing': true}"), 409, "is missing");
        assertThat(node.service.api().put("/volumes/a", saved)).isEqualTo(saved);

        node.assertHolds("a/snapshots/s", OLD);
        assertThat(node.send("DELETE", "/volumes/a", "").json().get("kept")).hasSize(2);
        assertThat(images()).containsExactlyInAnyOrder("a", "a@s");
        node.service.api().put("/volumes/a", saved);
    }

    @Test
    void anUploadThatCannotBeCommittedYetIsKept() {
        node.create("a", pool(), OLD);
        assertThat(rest(0, MIB).status()).isEqualTo(202);
        node.export("s", "a");

        assertProblem(rest(MIB, NEW.length), 409, "in use", "the upload is kept");

        node.assertHolds("a", OLD);
        node.enable("s", false);
        assertThat(rest(NEW.length - 1, NEW.length).status()).isEqualTo(200);
        node.assertHolds("a", NEW);
    }
}
