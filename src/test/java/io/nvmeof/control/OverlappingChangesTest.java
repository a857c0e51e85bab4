package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that run side by side, some of them on a storage root or a state folder that does not answer. */
class OverlappingChangesTest {
    private static final HostIdentity GUEST = HostIdentity.named("guest");
    private static final String UUID = "7c1e5a90-2b3d-4f68-9e07-a41d6c83b2f5";
    private static final int MIB = 1 << 20;

    private final CompletableFuture<Void> answer = new CompletableFuture<>();
    private Path slow;
    private Path well;
    private Path state;
    private RigNode node;

    @BeforeEach
    void start(@TempDir Path temporary) throws IOException {
        slow = Files.createDirectory(temporary.toRealPath().resolve("slow"));
        well = Files.createDirectory(slow.resolveSibling("well"));
        state = slow.resolveSibling("state");
        node = new RigNode(state, List.of(slow, well), Files.writeString(slow.resolveSibling("config.json"), "{}"));
        var listener = Map.of("name", Rig.LISTENER, "address", Rig.ADDRESS.getHostString());
        var subsystem = Map.of("nqn", Rig.NQN, "hosts", List.of(Rig.HOST.nqn(), GUEST.nqn()));
        ConfigSpec spec =
                bind(Map.of("listeners", List.of(listener), "subsystems", List.of(subsystem)), ConfigSpec.class);
        succeed(draft -> draft.putConfig(spec, false));
    }

    @AfterEach
    void stop() throws IOException {
        answer.complete(null);
        node.crash();
    }

    @Test
    void aHungRootDelaysNeitherTheRevokingOfAHostNorAChangeOnAnotherRoot() {
        node.disks.hang(slow, answer);
        CompletableFuture<Outcome> stuck = beginAndClaim(1, put(1, file(slow.resolve("a"), MIB)));

        succeed(draft -> draft.delete(ObjectKey.ofHost(Rig.NQN, GUEST.nqn())));
        assertThat(isAdmitted(GUEST)).isFalse();
        succeed(put(2, file(well.resolve("b"), MIB)));
        assertThat(stuck).isNotDone();

        answer.complete(null);
        assertThat(node.finish(stuck)).isEmpty();
        assertThat(node.configuration().subsystem(Rig.NQN).namespaces()).containsOnlyKeys(1, 2);
        assertThat(isAdmitted(GUEST)).as("the late change brings back no host").isFalse();
    }

    @Test
    void aNamespaceIsHiddenFromAHostWhileItsGrowthHangs() {
        Path path = slow.resolve("a");
        succeed(put(1, file(path, MIB)));
        node.disks.hang(slow, answer);
        // As a PATCH does, it starts from the namespace as it is at each drafting.
        CompletableFuture<Outcome> growth = beginAndClaim(1, draft -> {
            ObjectNode old = Documents.tree(draft.before().namespace(key(1)).spec());
            draft.put(
                    key(1).asObject(),
                    Documents.bind(old.setAll(Documents.tree(file(path, 2 * MIB))), NamespaceSpec.class));
        });

        Map<String, Object> hidden = file(path, MIB);
        hidden.put("hosts", List.of());
        succeed(put(1, hidden));
        assertThat(growth).isNotDone();

        answer.complete(null);
        assertThat(node.finish(growth)).isEmpty();
        assertThat(path).hasSize(2 * MIB);
        assertThat(node.configuration().namespace(key(1)).hosts()).isEmpty();
    }

    @Test
    void aSubsystemThatWaitsForADiskBringsBackNoHostThatIsRevokedMeanwhile() {
        node.disks.hang(slow, answer);
        Map<String, Object> disk = file(slow.resolve("a"), MIB);
        disk.put("nsid", 1);
        var whole = Map.of("hosts", List.of(Rig.HOST.nqn(), GUEST.nqn()), "namespaces", List.of(disk));
        CompletableFuture<Outcome> stuck =
                beginAndClaim(1, draft -> draft.put(ObjectKey.ofSubsystem(Rig.NQN), bind(whole, SubsystemSpec.class)));
        succeed(draft -> draft.delete(ObjectKey.ofHost(Rig.NQN, GUEST.nqn())));

        answer.complete(null);
        Optional<String> refusal = node.finish(stuck);
        assertThat(isAdmitted(GUEST)).isFalse();
        assertThat(refusal).get().asString().contains("would undo", GUEST.nqn());
        node.turnUntil(() -> !Files.exists(slow.resolve("a")));
    }

    @Test
    void aGrowthThatWaitsForADiskShowsNoNamespaceThatIsHiddenMeanwhile() {
        Path path = slow.resolve("a");
        succeed(put(1, file(path, MIB)));
        node.disks.hang(slow, answer);
        CompletableFuture<Outcome> growth = beginAndClaim(1, put(1, file(path, 2 * MIB)));
        Map<String, Object> hidden = file(path, MIB);
        hidden.put("hosts", List.of());
        succeed(put(1, hidden));

        answer.complete(null);
        Optional<String> refusal = node.finish(growth);
        assertThat(node.configuration().namespace(key(1)).hosts()).isEmpty();
        assertThat(refusal).get().asString().contains("would undo", "namespace");
    }

    @Test
    void aChangeThatIsRefusedOnceTheDiskAnswersLeavesNoFile() {
        node.disks.hang(slow, answer);
        CompletableFuture<Outcome> stuck = beginAndClaim(1, put(1, file(slow.resolve("a"), MIB)));
        succeed(draft -> draft.delete(ObjectKey.ofSubsystem(Rig.NQN)));

        answer.complete(null);
        assertThat(node.finish(stuck)).get().asString().contains("there is no subsystem");
        node.turnUntil(() -> !Files.exists(slow.resolve("a")));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHostIsLockedOutWhileTheStateFolderHangs(boolean stored) throws IOException {
        // A write fails on a folder in its way, and then hangs in the report of that.
        Path obstacle = Files.createDirectories(state.resolve("config.json.new/in the way"));
        var hung = new CompletableFuture<Void>();
        node.state.reportFailuresTo((_, _) -> {
            hung.complete(null);
            answer.join();
        });
        CompletableFuture<Outcome> stuck = node.begin(
                Set.of(), draft -> draft.put(ObjectKey.ofHost(Rig.NQN, "other"), bind(Map.of(), HostSpec.class)));
        node.turnUntil(hung::isDone);

        CompletableFuture<Outcome> revoking =
                node.begin(Set.of(), draft -> draft.delete(ObjectKey.ofHost(Rig.NQN, GUEST.nqn())));
        Wait.until("the host is locked out", () -> !isAdmitted(GUEST));
        assertThat(isAdmitted(Rig.HOST)).isTrue();
        assertThat(revoking).isNotDone();

        if (stored) {
            Files.delete(obstacle);
        }
        answer.complete(null);
        assertThat(node.finish(stuck)).isPresent();
        assertThat(node.finish(revoking).isEmpty()).isEqualTo(stored);
        Wait.until("hosts get what is stored", () -> isAdmitted(GUEST) != stored);
    }

    @RepeatedTest(10)
    void ofChangesThatWantOneFileOrOneIdentityOneWins() throws IOException {
        Path path = Files.write(well.resolve("a"), new byte[MIB]);
        List<Map<String, Object>> oneFile = Stream.of(
                        path,
                        path,
                        Files.createLink(slow.resolve("hard"), path),
                        Files.createSymbolicLink(slow.resolve("soft"), path))
                .map(name -> file(name, MIB))
                .toList();
        // No lock on the file keeps these apart.
        oneFile.forEach(namespace -> namespace.put("shared", true));
        List<Map<String, Object>> oneIdentity = Stream.of("b", "c", "d")
                .map(name -> file(well.resolve(name), MIB))
                .toList();
        oneIdentity.forEach(namespace -> namespace.put("uuid", UUID));

        List<CompletableFuture<Outcome>> forFile = beginAll(1, oneFile);
        List<CompletableFuture<Outcome>> forIdentity = beginAll(11, oneIdentity);

        assertThat(forFile.stream().flatMap(change -> node.finish(change).stream()))
                .hasSize(3)
                .allMatch(refusal -> refusal.contains("only if all are read-only"));
        assertThat(forIdentity.stream().flatMap(change -> node.finish(change).stream()))
                .hasSize(2)
                .allMatch(refusal -> refusal.contains("cannot have the uuid"));
        assertThat(well.toFile().list()).hasSize(2);
    }

    @RepeatedTest(20)
    void aPurgeNeverDeletesTheFileOfANamespaceThatIsMadeMeanwhile() throws IOException {
        Path path = well.resolve("a");
        succeed(put(1, file(path, MIB)));
        Path link = Files.createSymbolicLink(slow.resolve("link"), path);
        // It is disabled, so it holds no lock on the file.
        var heir = Map.of("enabled", false, "backend", Map.of("type", "file", "path", link.toString()));

        CompletableFuture<Outcome> purge =
                node.begin(Set.of(ChangeOption.PURGE), draft -> draft.delete(key(1).asObject()));
        boolean inherited = node.change(Set.of(), put(2, heir)).isEmpty();

        assertThat(node.finish(purge).isPresent()).as("the purge is refused").isEqualTo(inherited);
        assertThat(Files.exists(path)).isEqualTo(inherited);
    }

    private List<CompletableFuture<Outcome>> beginAll(int firstNsid, List<Map<String, Object>> namespaces) {
        return IntStream.range(0, namespaces.size())
                .mapToObj(i -> node.begin(Set.of(), put(firstNsid + i, namespaces.get(i))))
                .toList();
    }

    private CompletableFuture<Outcome> beginAndClaim(int nsid, Consumer<Draft> edit) {
        CompletableFuture<Outcome> change = node.begin(Set.of(), edit);
        node.turnUntil(() -> node.disks.isClaimed(key(nsid)));
        return change;
    }

    private void succeed(Consumer<Draft> edit) {
        assertThat(node.change(Set.of(), edit)).isEmpty();
    }

    private boolean isAdmitted(HostIdentity host) {
        try (HostQueue queue = node.rig.queue(0)) {
            return queue.call(Cmd.connect(host, Rig.NQN, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES))
                            .status()
                    == Status.SUCCESS;
        }
    }

    private static Consumer<Draft> put(int nsid, Map<String, Object> namespace) {
        return draft -> draft.put(key(nsid).asObject(), bind(namespace, NamespaceSpec.class));
    }

    private static Map<String, Object> file(Path path, long bytes) {
        return new HashMap<>(Map.of("backend", Map.of("type", "file", "path", path.toString(), "size", bytes)));
    }

    private static NamespaceKey key(int nsid) {
        return new NamespaceKey(Rig.NQN, nsid);
    }

    private static <T> T bind(Object fields, Class<T> type) {
        return Documents.bind(Documents.tree(fields), type);
    }
}
