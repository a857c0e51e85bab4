package io.nvmeof.drive;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.events.EventSink;
import io.nvmeof.lab.Wait;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.Storages;
import io.nvmeof.sys.Clock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A change that has grown a served file, and is then refused. */
class UndoneGrowthTest {
    private static final NamespaceKey KEY = new NamespaceKey("disks", 1);
    private static final long MIB = 1 << 20;

    private static Proposal withSize(Configuration before, Path file, long bytes) {
        var backend = Map.of("type", "file", "path", file.toString(), "size", bytes);
        var subsystem = Map.of("nqn", KEY.nqn(), "namespaces", List.of(Map.of("nsid", KEY.nsid(), "backend", backend)));
        var draft = new Draft(before, Instant.EPOCH);
        draft.putConfig(
                Documents.bind(Documents.tree(Map.of("subsystems", List.of(subsystem))), ConfigSpec.class), false);
        return draft.finish();
    }

    private static Handover prepare(Drives drives, Proposal proposal) {
        return drives.claims().run(claim -> Provisioning.prepare(drives, claim, Set.of(), proposal));
    }

    @ParameterizedTest
    @CsvSource({"false,1", "true,2"})
    void theFileIsCutBackUnlessHostsHaveSeenItsNewEnd(boolean seen, long mibLeft, @TempDir Path temporary)
            throws Exception {
        Path root = Files.createDirectory(temporary.toRealPath().resolve("volumes"));
        Path file = root.resolve("disk");
        EventSink events = _ -> {};
        var settings = new ReactorSettings(1, BufferPool.MIN_SHARED_BYTES, Duration.ZERO, List.of());
        try (var reactors = new Reactors(settings, Clock.SYSTEM, events);
                StateFolder state = StateFolder.open(temporary.resolve("state"))) {
            reactors.start();
            var drives = new Drives(
                    Storages.start(reactors, Storages.Engine.THREADS, _ -> {}),
                    new StorageRoots(List.of(root), Path.of("/nowhere"), List.of()),
                    state,
                    events);
            CompletableFuture<Void> inForce = CompletableFuture.completedFuture(null);
            Proposal first = withSize(Configuration.EMPTY, file, MIB);
            Handover creation = prepare(drives, first);
            Configuration served = creation.complete(first).after();
            drives.ledger().stage(creation.records());
            creation.commit(served, inForce, (_, work) -> work.join());

            Handover growth = prepare(drives, withSize(served, file, 2 * MIB));
            assertThat(file).hasSize(2 * MIB);
            if (seen) {
                drives.get(KEY).check().join();
            }
            growth.close();

            // If it is slow, the path is refused to other work until the undoing has ended.
            Wait.until("it is undone")
                    .ignoreExceptionsInstanceOf(ConfigException.class)
                    .until(() -> drives.work.call(file, () -> true));
            assertThat(file).hasSize(mibLeft * MIB);
            drives.get(KEY).retireAfter(inForce).join();
        }
    }
}
