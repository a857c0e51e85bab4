package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.Handover;
import io.nvmeof.drive.Provisioning;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.ReservationCmds;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.Storages;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A host registers a key while its namespace becomes shared. One of the two may happen, never both. */
class BecomingSharedTest {
    private final Rig rig = new Rig();
    private StateFolder state;
    private Drives drives;
    private Exports exports;
    private CatalogPublisher catalog;
    private Configuration served = Configuration.EMPTY;
    private HostQueue io;

    private record Change(Configuration after, Handover handover, List<Runnable> resumptions) {}

    @BeforeEach
    void serve(@TempDir Path folder) {
        state = StateFolder.open(folder);
        drives = new Drives(
                Storages.start(rig.reactors, Storages.Engine.THREADS, _ -> {}),
                new StorageRoots(List.of(), Path.of("/nowhere"), List.of()),
                state,
                _ -> {});
        exports = new Exports(drives, state, rig.target, _ -> {});
        catalog = new CatalogPublisher(rig.target, exports);
        commit(prepare(false));
        io = rig.connect().io();
    }

    @AfterEach
    void close() throws IOException {
        rig.close();
        state.close();
    }

    private Change prepare(boolean shared) {
        var namespace = Map.of("nsid", 1, "shared", shared, "backend", Map.of("type", "null", "size", "1MiB"));
        var subsystem = Map.of("nqn", Rig.NQN, "allowAnyHost", true, "namespaces", List.of(namespace));
        var draft = new Draft(served, Instant.EPOCH);
        draft.putConfig(
                Documents.bind(Documents.tree(Map.of("subsystems", List.of(subsystem))), ConfigSpec.class), false);
        Proposal proposal = draft.finish();
        List<Runnable> resumptions = exports.pauseReservations(proposal);
        Handover handover = drives.claims().run(claim -> Provisioning.prepare(drives, claim, Set.of(), proposal));
        return new Change(handover.complete(proposal).after(), handover, resumptions);
    }

    private void commit(Change change) {
        List<CompletableFuture<Void>> work = new ArrayList<>();
        var inForce = new CompletableFuture<Void>();
        served = change.after();
        change.handover()
                .commit(served, inForce, (_, part) -> work.add(part))
                .forEach(key -> work.add(exports.replace(key, false)));
        work.add(catalog.publish(served).inForce().thenRun(() -> inForce.complete(null)));
        Wait.until("the change has settled", () -> {
            rig.settle();
            return work.stream().allMatch(CompletableFuture::isDone);
        });
    }

    private int startRegistering() {
        int registration = io.submit(ReservationCmds.register(1));
        assertThat(io.tryAwait(registration)).isEmpty();
        return registration;
    }

    @Test
    void aRegistrationAfterTheCheckIsRefusedAndWorksOnceSharingEnds() {
        Change sharing = prepare(true);
        int registration = startRegistering();
        commit(sharing);
        assertThat(io.await(registration).status()).isEqualTo(Status.INVALID_OPCODE);

        commit(prepare(false));
        io.ok(ReservationCmds.register(2));
    }

    @Test
    void aRegistrationSucceedsIfTheChangeIsGivenUpAndThenPreventsIt() {
        Change sharing = prepare(true);
        int registration = startRegistering();
        sharing.resumptions().forEach(Runnable::run);

        assertThat(io.await(registration).status()).isZero();
        assertThatThrownBy(() -> prepare(true)).hasMessageContaining("cannot become shared");
    }
}
