package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.Target;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.drive.Drive;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.storage.WriteGuard;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Joins a drive to the namespace that hosts see, and to its reservations, for as long as the drive lasts. */
final class Export implements Drive.User {
    enum State {
        DISABLED,
        AVAILABLE,
        STANDBY,
        UNAVAILABLE
    }

    /** @param reason null if all is well */
    record Status(State state, @Nullable String reason) {}

    final Drive drive;
    final ReservationRecords.Entry record;

    /** Null while disabled. */
    final @Nullable Namespace namespace;

    private final EventSink events;

    /** What hosts and the operator were last told; null before the first try to open the drive has ended. */
    private @Nullable Status told;

    Export(Drive drive, ReservationRecords.Entry record, Target target, EventSink events) {
        this.drive = drive;
        this.record = record;
        this.events = events;
        Disk disk = drive.disk();
        namespace = disk.enabled() ? target.newNamespace(TargetObjects.namespace(disk), record.reservations()) : null;
    }

    Status status() {
        Drive.Status backend = drive.status();
        String damage = record.damage();
        if (namespace == null) {
            return new Status(State.DISABLED, null);
        } else if (backend.state() == Drive.State.STANDBY) {
            return new Status(State.STANDBY, backend.trouble());
        } else if (backend.state() != Drive.State.OPEN) {
            return new Status(State.UNAVAILABLE, backend.trouble());
        }
        return damage == null ? new Status(State.AVAILABLE, backend.trouble()) : new Status(State.UNAVAILABLE, damage);
    }

    @Override
    public synchronized void follow() {
        Drive.State backend = drive.status().state();
        if (namespace == null || backend == Drive.State.CLOSED || backend == Drive.State.RETIRED) {
            return;
        }
        Status now = status();
        boolean attached = told != null && told.state == State.AVAILABLE;
        if (now.state == State.AVAILABLE && attached) {
            namespace.refreshSize();
        } else if (now.state == State.AVAILABLE) {
            namespace.attach(requireNonNull(drive.store()));
            if (told != null) {
                events.emit(drive.disk().event(EventType.NAMESPACE_AVAILABLE, "its backend is open"));
            }
        } else if (!now.equals(told)) {
            if (attached) {
                namespace.withhold();
            }
            EventType type = now.state == State.STANDBY ? EventType.NAMESPACE_STANDBY : EventType.NAMESPACE_UNAVAILABLE;
            events.emit(drive.disk().event(type, requireNonNull(now.reason)));
        }
        if (now.state == State.STANDBY) {
            namespace.showSize(drive.standbyBytes());
        }
        told = now;
    }

    @Override
    public synchronized CompletableFuture<Void> letGo() {
        return namespace == null ? CompletableFuture.completedFuture(null) : namespace.retire();
    }

    @Override
    public void guardBy(List<WriteGuard> guards) {
        if (namespace != null) {
            namespace.guardBy(guards);
        }
    }

    @Override
    public CompletableFuture<Void> drainWrites() {
        return namespace == null
                ? CompletableFuture.completedFuture(null)
                : namespace.quiesce(command -> command.effect().changesBlocks());
    }
}
