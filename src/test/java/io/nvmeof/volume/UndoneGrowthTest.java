package io.nvmeof.volume;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.Mentions;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.control.ReservationRecords;
import io.nvmeof.core.Target;
import io.nvmeof.core.admin.Commands;
import io.nvmeof.events.EventSink;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.Clock;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.StorageRoots;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A change that has grown a served file, and is then refused. */
class UndoneGrowthTest {
    private static final NamespaceKey KEY = new NamespaceKey("disks", 1);
    private static final long MIB = 1 << 20;

    private static Configuration withSize(Configuration before, Path file, long bytes) {
        var backend = Map.of("type", "file", "path", file.toString(), "size", bytes);
        var subsystem = Map.of("nqn", KEY.nqn(), "namespaces", List.of(Map.of("nsid", KEY.nsid(), "backend", backend)));
        var draft = new Draft(before, Instant.EPOCH);
        draft.putConfig(
                Documents.bind(Documents.tree(Map.of("subsystems", List.of(subsystem))), ConfigSpec.class), false);
        return draft.finish();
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
            var backends = new PathDriver(
                    Storage.onThreads(reactors),
                    new StorageRoots(List.of(root), List.of()),
                    new DiskWork(List.of(root), DiskWork.PATIENCE),
                    new Identities(state, List.of(root)));
            var volumes = new Volumes(
                    new Target(reactors, Commands.ALL, events, "1"),
                    backends,
                    new ReservationRecords(new ReservationFiles(state), events),
                    events);
            Provisioning creation = volumes.provision(Set.of(), new Mentions());
            Configuration served = creation.prepare(Configuration.EMPTY, withSize(Configuration.EMPTY, file, MIB));
            creation.stageRecords();
            volumes.commit(creation, served).inForce().join();

            Provisioning growth = volumes.provision(Set.of(), new Mentions());
            growth.prepare(served, withSize(served, file, 2 * MIB));
            assertThat(file).hasSize(2 * MIB);
            if (seen) {
                volumes.get(KEY).followSize().join();
            }
            growth.steps().forEach(step -> step.undo.run());

            assertThat(file).hasSize(mibLeft * MIB);
            volumes.get(KEY).retire().join();
        }
    }
}
