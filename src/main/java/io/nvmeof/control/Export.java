package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.Target;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.volume.Volume;
import io.nvmeof.volume.identity.Disk;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Joins a volume to the namespace that hosts see, and to its reservations, for as long as the volume lasts. */
final class Export implements Volume.User {
    enum State {
        DISABLED,
        AVAILABLE,
        UNAVAILABLE
    }

    /** @param reason null if all is well */
    record Status(State state, @Nullable String reason) {}

    final Volume volume;
    final ReservationRecords.Entry record;

    /** Null while disabled. */
    final @Nullable Namespace namespace;

    private final EventSink events;

    /** What hosts and the operator were last told; null before the first try to open the volume has ended. */
    private @Nullable Status told;

    Export(Volume volume, ReservationRecords.Entry record, Target target, EventSink events) {
        this.volume = volume;
        this.record = record;
        this.events = events;
        Disk disk = volume.disk();
        namespace = disk.enabled() ? target.newNamespace(TargetObjects.namespace(disk), record.reservations()) : null;
    }

    Status status() {
        Volume.Status backend = volume.status();
        String damage = record.damage();
        if (namespace == null) {
            return new Status(State.DISABLED, null);
        } else if (backend.state() != Volume.State.OPEN) {
            return new Status(State.UNAVAILABLE, backend.trouble());
        }
        return damage == null ? new Status(State.AVAILABLE, backend.trouble()) : new Status(State.UNAVAILABLE, damage);
    }

    @Override
    public synchronized void follow() {
        Volume.State backend = volume.status().state();
        if (namespace == null || backend == Volume.State.CLOSED || backend == Volume.State.RETIRED) {
            return;
        }
        Status now = status();
        boolean attached = told != null && told.state == State.AVAILABLE;
        if (now.state == State.AVAILABLE && attached) {
            namespace.refreshSize();
        } else if (now.state == State.AVAILABLE) {
            namespace.attach(requireNonNull(volume.store()));
            if (told != null) {
                events.emit(volume.disk().event(EventType.NAMESPACE_AVAILABLE, "its backend is open"));
            }
        } else if (!now.equals(told)) {
            if (attached) {
                namespace.withhold();
            }
            events.emit(volume.disk().event(EventType.NAMESPACE_UNAVAILABLE, requireNonNull(now.reason)));
        }
        told = now;
    }

    @Override
    public synchronized CompletableFuture<Void> letGo() {
        return namespace == null ? CompletableFuture.completedFuture(null) : namespace.retire();
    }
}
