package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.KnownDisksFile;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.core.namespace.NamespaceDefinition;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Status;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KnownDiskRecordsTest {
    /** Namespace 1 has named disk 1, and {@link Rig#HOST} has met it. */
    private static final Path FIXTURE = Path.of("src/test/resources/io/nvmeof/control/known-disks-v1.json");

    private static final HostIdentity STRANGER = HostIdentity.named("stranger");

    private final List<Event> events = new CopyOnWriteArrayList<>();
    private StateFolder folder;
    private KnownDisksFile file;

    /** One life of the process, which starts with a disk as namespace 1. */
    private final class Life implements AutoCloseable {
        final Rig rig = new Rig();
        final KnownDiskRecords records = new KnownDiskRecords(rig.target.knownDisks(), file);

        Life(int disk) {
            serve(disk);
            records.onRestored();
        }

        void serve(int disk) {
            var uuid = new UUID(1, disk);
            rig.serve(rig.namespace(
                    new NamespaceDefinition(Rig.NQN, 1, uuid, uuid, 0, 512, false, false, Rig.DISK_BYTES),
                    rig.newStore(),
                    new Reservations(ReservationState.NONE, _ -> CompletableFuture.completedFuture(null))));
        }

        int readAs(HostIdentity host) {
            return rig.connect(host, Rig.NQN).io().status(Cmd.read(1, 0, 512));
        }

        @Override
        public void close() {
            records.close();
            rig.close();
        }
    }

    @BeforeEach
    void open(@TempDir Path path) {
        folder = StateFolder.open(path);
        folder.reportFailuresTo(new StateFailures(events::add)::add);
        file = new KnownDisksFile(folder);
    }

    @AfterEach
    void close() throws IOException {
        folder.close();
    }

    @Test
    void version1IsWrittenAsItWasReleased() throws IOException {
        file.save(List.of(), List.of());
        try (var life = new Life(1)) {
            assertThat(life.readAs(Rig.HOST)).isZero();
        }
        assertThat(file.path()).hasSameTextualContentAs(FIXTURE);
    }

    @Test
    void version1TellsTheSameDiskFromAnother() throws IOException {
        Files.copy(FIXTURE, file.path());
        try (var life = new Life(1)) {
            assertThat(life.readAs(Rig.HOST)).isZero();
        }
        try (var life = new Life(2)) {
            assertThat(life.readAs(Rig.HOST)).isEqualTo(Status.INVALID_NAMESPACE);
            assertThat(life.readAs(STRANGER)).isZero();
        }
    }

    @Test
    void withNoFileEveryHostKeepsItsDiskAndAnyMayHaveTheOldOne() {
        try (var life = new Life(1)) {
            assertThat(life.readAs(Rig.HOST)).isZero();
        }
        try (var life = new Life(2)) {
            assertThat(life.readAs(STRANGER)).isEqualTo(Status.INVALID_NAMESPACE);
        }
    }

    @Test
    void aFailureToStoreIsReportedAndRefusesAChangeUntilItIsMended() throws IOException {
        Path obstacle = Files.createDirectories(Path.of(file.path() + ".new", "in the way"));
        try (var life = new Life(1)) {
            Wait.until("it is reported", () -> !events.isEmpty());
            assertThat(events).map(Event::type).containsExactly(EventType.STATE_NOT_STORED);
            assertThatThrownBy(life.records::saveOrRefuse)
                    .isInstanceOfSatisfying(
                            ConfigException.class,
                            e -> assertThat(e.kind()).isEqualTo(ConfigException.Kind.NOT_STORED));

            Files.delete(obstacle);
            life.records.saveOrRefuse();
            assertThat(file.load().orElseThrow().ids()).isNotEmpty();
        }
    }

    @Test
    void aLargeFileIsAmendedWithWhatHostsLearn() throws IOException {
        file.save(LongStream.range(1L << 60, (1L << 60) + 4000).boxed().toList(), List.of());
        try (var life = new Life(1)) {
            life.records.saveOrRefuse();
            assertThat(life.readAs(Rig.HOST)).isZero();
        }
        assertThat(file.path()).content().contains("\n{\"ids\":[],\"hosts\":[");
        try (var life = new Life(2)) {
            assertThat(life.readAs(Rig.HOST)).isEqualTo(Status.INVALID_NAMESPACE);
            assertThat(life.readAs(STRANGER)).isZero();
        }
    }

    @Test
    void aDamagedFileIsRefusedWithItsRemedy() throws IOException {
        Files.writeString(file.path(), Files.readString(FIXTURE).replace("[", "[1,"));

        assertThatThrownBy(file::load).hasMessageContainingAll("known-disks.json", "is damaged", "delete it");
    }
}
