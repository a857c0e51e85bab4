package io.nvmeof.control;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.core.ControllerStatus;
import io.nvmeof.core.Target;
import io.nvmeof.drive.Drive;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.Futures;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.events.EventSink;
import io.nvmeof.nvme.AnaState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@link Export} of every configured namespace. One thread at a time changes it, and any may read. */
final class Exports {
    private static final Duration START_PATIENCE = Duration.ofSeconds(5);

    private final Drives drives;
    private final ReservationRecords records;
    private final Target target;
    private final EventSink events;
    private final Map<NamespaceKey, Export> exports = new ConcurrentHashMap<>();

    Exports(Drives drives, StateFolder state, Target target, EventSink events) {
        this.drives = drives;
        this.target = target;
        this.events = events;
        records = new ReservationRecords(new ReservationFiles(state), events);
    }

    Collection<Export> all() {
        return exports.values();
    }

    @Nullable
    Export get(NamespaceKey key) {
        return exports.get(key);
    }

    void restore(Configuration config) {
        config.forEachNamespace((key, _) -> replace(key, false).join());
    }

    /** Deletes the stored reservations of disks that cannot return. */
    void forgetOtherReservations() {
        Futures.await(records.deleteUnclaimed(drives.ledger().all()), START_PATIENCE);
    }

    /**
     * Exports the drive that a namespace has now, if any. Completes once reservations that end with that are gone.
     *
     * @param named whether the operator asked for the namespace to go, and a document did not merely leave it out
     */
    CompletableFuture<Void> replace(NamespaceKey key, boolean named) {
        Export old = exports.get(key);
        Drive drive = drives.get(key);
        if (drive == null) {
            Export gone = requireNonNull(exports.remove(key));
            // A disk that a document leaves out may be back in a moment, and a host that was fenced must then still be.
            return !named && gone.drive.keepsData() ? records.park(gone.record) : gone.record.delete();
        }
        Disk disk = drive.disk();
        boolean sameDisk = old != null && old.drive.disk().identifiers().equals(disk.identifiers());
        ReservationRecords.Entry record = sameDisk ? requireNonNull(old).record : records.open(key, disk.identifiers());
        record.reservations().resume(!disk.shared());
        Export export = new Export(drive, record, target, events);
        drive.usedBy(export);
        exports.put(key, export);
        return old == null || sameDisk ? CompletableFuture.completedFuture(null) : old.record.delete();
    }

    /**
     * Sharing gives up reservations, and would let in the hosts that one keeps out. On a namespace that becomes shared,
     * hosts cannot register from now until it is replaced, or until what this returns is run.
     */
    List<Runnable> pauseReservations(Proposal proposal) {
        List<Runnable> resumptions = new ArrayList<>();
        Disk.changedBy(proposal).forEach((key, wanted) -> {
            Export old = exports.get(key);
            if (old != null && wanted.isPresent() && becomesShared(old.drive.disk(), wanted.get())) {
                if (!old.record.reservations().pauseIfUnused()) {
                    resumptions.forEach(Runnable::run);
                    throw conflict(key
                            + " cannot become shared while hosts have reservation keys registered; clear them first");
                }
                resumptions.add(() -> old.record.reservations().resume(true));
            }
        });
        return resumptions;
    }

    private static boolean becomesShared(Disk old, Disk next) {
        return next.shared() && !old.shared() && next.identifiers().equals(old.identifiers());
    }

    /** Says which turns are wanted here, and serves again the namespaces whose damaged reservations an operator has deleted. */
    void tend(Configuration config) {
        List<NamespaceKey> takingTurns = new ArrayList<>();
        for (Export export : all()) {
            if (export.drive.disk().takesTurns()) {
                takingTurns.add(export.drive.disk().key());
            }
            if (export.record.damage() != null) {
                export.record.recheck();
                export.follow();
            }
        }
        drives.wantTurns(takingTurns.isEmpty() ? Set.of() : reachable(takingTurns, config));
    }

    private Set<NamespaceKey> reachable(List<NamespaceKey> keys, Configuration config) {
        Map<String, List<ControllerStatus>> controllers = target.controllers().stream()
                .filter(controller -> controller.state() == ControllerStatus.State.LIVE)
                .collect(Collectors.groupingBy(ControllerStatus::subsystemNqn));
        return keys.stream()
                .filter(key -> controllers.getOrDefault(key.nqn(), List.of()).stream()
                        .anyMatch(controller -> reaches(controller, config.namespace(key), config)))
                .collect(Collectors.toSet());
    }

    private static boolean reaches(
            ControllerStatus controller, @Nullable NamespaceConfig namespace, Configuration config) {
        ListenerConfig listener = config.listeners().get(controller.route().listener());
        return namespace != null
                && listener != null
                && listener.anaStates().get(namespace.anaGroup()) != AnaState.INACCESSIBLE
                && !config.suspends(controller.subsystemNqn(), controller.hostNqn())
                && namespace.shows(controller.hostNqn());
    }
}
