package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.auth.Credentials;
import io.nvmeof.core.catalog.HostDirectory;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A change that takes away a host's right to write, while its write is in a hung disk. */
class RevocationTest extends RigTest {
    private static final Cmd WRITE = Cmd.write(1, 0, Rig.filled(512, 1));

    enum Change {
        PATH_INACCESSIBLE,
        MOVED_TO_AN_INACCESSIBLE_GROUP,
        HIDDEN,
        HOST_OFF_THE_LIST,
        KEY_REQUIRED,
        HOST_SUSPENDED,
        OFF_THE_LISTENER,
        LISTENER_DELETED,
        READ_ONLY,
        NAMESPACE_DELETED,
        SUBSYSTEM_DELETED
    }

    private Subsystem with(int group, Set<String> hosts) {
        return Rig.subsystem(Map.of(), new Namespaces(List.of(new Namespaces.Member(namespace, group, hosts, null))));
    }

    private CompletableFuture<Void> make(Change change) {
        switch (change) {
            case PATH_INACCESSIBLE -> rig.apply(Map.of(1, AnaState.INACCESSIBLE), with(1, null));
            case MOVED_TO_AN_INACCESSIBLE_GROUP -> rig.apply(Map.of(2, AnaState.INACCESSIBLE), with(2, null));
            case HIDDEN -> rig.apply(with(1, Set.of()));
            case HOST_OFF_THE_LIST -> rig.apply(Rig.subsystem(Rig.NQN, Set.of("another"), null, namespace));
            case KEY_REQUIRED ->
                rig.apply(Rig.subsystem(
                        Map.of(Rig.HOST.nqn(), new Credentials(List.of(), null, null)), Rig.inGroupOne(namespace)));
            case HOST_SUSPENDED ->
                rig.apply(Rig.subsystem(new HostDirectory.Host(Set.of(), null, true, null), Rig.inGroupOne(namespace)));
            case OFF_THE_LISTENER -> rig.apply(Rig.subsystem(Rig.NQN, Set.of(), Set.of(), namespace));
            case LISTENER_DELETED -> rig.await(rig.target.apply(List.of(with(1, null)), List.of(), List.of()));
            case READ_ONLY -> rig.serve(rig.namespace(1, store, true));
            case NAMESPACE_DELETED -> rig.serve();
            case SUBSYSTEM_DELETED -> rig.apply();
        }
        return rig.target.lastRevocation();
    }

    private HostController hang(Cmd command) {
        HostController host = rig.connect();
        store.hang(true);
        host.io().submit(command);
        rig.settle();
        assertThat(store.waiting()).isOne();
        return host;
    }

    private void assertWaitsForTheStore(CompletableFuture<Void> revocation) {
        assertThat(revocation).isNotDone();
        store.release();
        rig.await(revocation);
    }

    @ParameterizedTest
    @EnumSource
    void itWaitsForTheWrite(Change change) {
        hang(WRITE);
        assertWaitsForTheStore(make(change));
    }

    @ParameterizedTest
    @EnumSource
    void itWaitsForTheWriteOfAControllerThatHasEnded(Change change) {
        hang(Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 0, 1)).close();
        rig.settle();
        assertWaitsForTheStore(make(change));
    }

    @ParameterizedTest
    @EnumSource
    void aWriteWhoseDataComesLaterNeverStarts(Change change) {
        HostQueue io = rig.connect().io();
        Rig.wireOf(io).pair().stall(true);
        io.submit(WRITE);
        rig.settle();

        assertThat(make(change)).isCompleted();
        Rig.wireOf(io).pair().stall(false);
        rig.settle();
        assertThat(store.history()).isEmpty();
    }

    @Test
    void itWaitsForNoRead() {
        hang(Cmd.read(1, 0, 512));
        assertThat(make(Change.PATH_INACCESSIBLE)).isCompleted();
    }

    @Test
    void itWaitsForNoWriteThatIsStillAllowed() {
        hang(WRITE);
        HostController other = rig.connect(HostIdentity.named("other"), Rig.NQN);
        rig.apply(Map.of(1, AnaState.NON_OPTIMIZED, 2, AnaState.INACCESSIBLE), with(1, Set.of(Rig.HOST.nqn())));

        assertThat(rig.target.allRevocations()).isCompleted();
        assertThat(other.io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
    }

    @Test
    void aLaterChangeWaitsOnlyIfItForbidsTheWriteToo() {
        hang(WRITE);
        assertThat(make(Change.PATH_INACCESSIBLE)).isNotDone();

        rig.apply(Map.of(1, AnaState.INACCESSIBLE, 2, AnaState.INACCESSIBLE), with(1, null));
        assertThat(rig.target.lastRevocation()).isCompleted();
        assertThat(rig.target.allRevocations()).isNotDone();
        assertWaitsForTheStore(make(Change.NAMESPACE_DELETED));
    }
}
