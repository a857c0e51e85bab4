package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.MIB;
import static io.nvmeof.pool.VolumeNode.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.ceph.CephClients;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.LocalCeph;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Volumes in a real Ceph. */
class CephPoolIT extends PoolCases {
    private static final String SHARED =
            "{'allowAnyHost': true, 'namespaces': [{'nsid': 1, 'shared': true, 'backend': {'type': 'volume', 'volume': 'a'}}]}";

    private LocalCeph ceph;
    private boolean loadedBeforeThePool;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        ceph = new LocalCeph(folder.resolve("ceph"));
        node = new VolumeNode( // Freed memory is overwritten, so that a use of it shows.
                new LocalService(folder)
                        .with("MALLOC_PERTURB_", "165")
                        .with(
                                "NVMEOF_BACKUP_KEY_FILE",
                                Files.writeString(folder.resolve("key"), "a passphrase for tests")
                                        .toString()));
        loadedBeforeThePool = hasLibrbd();
        node.service.api().put("/pools/ceph", ceph.pool());
    }

    private boolean hasLibrbd() throws IOException {
        return Files.readString(Path.of("/proc/" + node.service.pid() + "/maps"))
                .contains("librbd");
    }

    @AfterAll
    void stop() throws IOException {
        node.close();
        ceph.close();
    }

    @Override
    String pool() {
        return "ceph";
    }

    @Override
    List<String> images() {
        return ceph.images();
    }

    @Test
    void librbdIsLoadedOnlyForAPoolWhoseKeyIsNeverShown() throws IOException {
        assertThat(loadedBeforeThePool).isFalse();
        assertThat(hasLibrbd()).isTrue();
        String wrong = Json.write(ceph.pool()).replace(ceph.key().substring(20, 30), "AAAAAAAAAA");
        Reply misplaced =
                node.send("PUT", "/pools/other", Json.write(ceph.pool()).replace("nvmeof", ceph.key()));

        assertProblem(node.send("PUT", "/pools/other", wrong), 400, "cannot reach Ceph's pool");
        assertProblem(misplaced, 400, "holds a key");
        assertThat(node.send("PATCH", "/pools/ceph", "{'overcommit': 2}")
                        .json()
                        .at("/status/state")
                        .asText())
                .isEqualTo("available");
        assertThat(List.of(
                        misplaced.body(),
                        node.get("/config").toString(),
                        node.get("/pools").toString(),
                        node.get("/events").toString(),
                        node.service.log()))
                .noneMatch(text -> text.contains(ceph.key()));
    }

    @Test
    void anotherImageOfTheSameNameIsNeitherServedNorDeleted() {
        node.create("a", "ceph", OLD);
        node.export("s", "a");
        byte[] backup = node.download("/config/backup");
        node.enable("s", false);
        ceph.run("rbd", "rm", "a");
        ceph.run("rbd", "create", "a", "--size=8M");

        node.enable("s", true);

        assertThat(node.namespace("s").at("/status/reason").asText()).contains("is now another disk");
        node.delete("/subsystems/s");
        assertThat(node.get("/volumes/a").at("/status/state").asText()).isEqualTo("unavailable");
        assertThat(List.of(
                        node.send("DELETE", "/volumes/a", ""),
                        node.send("GET", "/volumes/a/data", ""),
                        node.send("PUT", "/volumes/a/snapshots/s", "{}"),
                        node.send("PUT", "/volumes/b", "{'source': {'volume': 'a'}}"),
                        node.send("PATCH", "/volumes/a", "{'size': '9MiB'}"),
                        node.upload("/volumes/a/data", new byte[512])))
                .allSatisfy(reply -> assertProblem(reply, 409, "another image"));
        node.delete("/volumes/a?purge=false");

        node.upload("/config/backup", backup).orThrow();

        assertThat(node.namespace("s").at("/status/reason").asText()).contains("is now another disk");
        node.delete("/subsystems/s");
        node.delete("/volumes/a?purge=false");
        ceph.run("rbd", "rm", "a");
    }

    @Test
    void theTurnFollowsTheHostsAndAFencedTargetServesAgainByItself(@TempDir Path folder) {
        node.create("a", "ceph", OLD);
        node.put("/subsystems/s", SHARED);
        try (VolumeNode other = new VolumeNode(new LocalService(folder))) {
            other.service.api().put("/pools/ceph", ceph.pool());
            other.put("/volumes/a", "{'pool': 'ceph', 'existing': true}");
            other.put("/subsystems/s", SHARED);
            try (HostController second = other.connect("s")) {
                awaitState(other, "available");
                second.io().ok(Cmd.write(1, 0, Rig.filled(4096, 1)));
                node.copy("PUT", "/volumes/a/snapshots/s", "{}");
                assertThat(node.download("/volumes/a/snapshots/s/data")[0]).isEqualTo((byte) 1);
                try (HostController first = node.connect("s")) {
                    Wait.until(
                            "it stands by",
                            () -> node.namespace("s")
                                    .at("/status/reason")
                                    .asText()
                                    .contains("another target"));
                    assertThat(first.io().status(Cmd.read(1, 0, 512))).isEqualTo(Status.ANA_INACCESSIBLE);
                    node.service.management("/q/health/ready").orThrow();

                    other.service.signal("STOP");
                    int late = second.io()
                            .submit(Cmd.write(1, 0, Rig.filled(4096, 2)).inCapsule());
                    awaitState(node, "available");
                    first.io().ok(Cmd.write(1, 0, Rig.filled(4096, 3)));
                    other.service.signal("CONT");

                    assertThat(second.io().await(late).status()).isNotEqualTo(Status.SUCCESS);
                    assertThat(first.io().ok(Cmd.read(1, 0, 4096)).bytes()).containsOnly(3);
                    assertThat(ceph.run("ceph", "osd", "blocklist", "ls")).contains("127.0.0.1");
                    node.send("PATCH", "/volumes/a", "{'size': '16MiB'}").orThrow();
                    Wait.until(
                            "the standby shows the new size",
                            () -> other.namespace("s").at("/status/sizeBytes").asInt() == 16 * MIB);
                }
                awaitState(other, "available");
                assertThat(second.io().ok(Cmd.read(1, 0, 4096)).bytes()).containsOnly(3);
                node.delete("/subsystems/s");
                assertProblem(node.send("DELETE", "/volumes/a?force=true", ""), 409, "in use by a client");
            }
            other.service.stop();
        }
    }

    @Test
    void aSnapshotOfSomeoneElsesKeepsAVolumeFromBeingDeletedUntilItIsAdopted() {
        node.put("/volumes/a", "{'pool': 'ceph', 'size': '8MiB'}");
        ceph.run("rbd", "snap", "create", "a@theirs");

        assertProblem(
                node.send("DELETE", "/volumes/a?force=true", ""), 409, "'theirs', which this target does not list");

        node.put("/volumes/a/snapshots/theirs", "{'existing': true}");
        ceph.run("rbd", "image-meta", "set", "a", CephClients.UNFINISHED, "by another target");
        node.copy("PUT", "/volumes/b", "{'source': {'volume': 'a', 'snapshot': 'theirs'}}");
        assertProblem(node.send("GET", "/volumes/a/data", ""), 409, "being replaced");
    }

    private static void awaitState(VolumeNode target, String state) {
        Wait.until("the namespace is " + state)
                .untilAsserted(
                        () -> assertThat(target.namespace("s").get("status").toString())
                                .contains("\"state\":\"" + state + "\""));
    }

    @Test
    void imagesThatAreOpenedAndClosedAtOnceDoNotEndTheProcess() {
        node.create("a", "ceph", VolumeNode.content(4096, 1));
        node.put("/volumes/a/snapshots/s", "{}");

        try (var clients = Executors.newFixedThreadPool(6)) {
            assertThat(IntStream.range(0, 120)
                            .mapToObj(_ -> CompletableFuture.supplyAsync(
                                    () -> node.download("/volumes/a/snapshots/s/data"), clients))
                            .toList())
                    .allSatisfy(data -> assertThat(data.join()).hasSize(4096));
        }
    }

    @Test
    void aDrainedTargetGivesUpItsTurn() {
        node.create("a", "ceph", VolumeNode.content(4096, 1));
        node.put("/subsystems/turns", SHARED);
        try (var _ = node.connect("turns")) {
            awaitState("turns", "available");

            node.put("/drain", "");
            awaitState("turns", "standby");

            node.delete("/drain");
            awaitState("turns", "available");
        }
    }

    private void awaitState(String nqn, String state) {
        Wait.until(
                "the namespace is " + state,
                () -> node.namespace(nqn).at("/status/state").asText().equals(state));
    }
}
