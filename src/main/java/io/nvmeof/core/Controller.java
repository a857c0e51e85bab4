package io.nvmeof.core;

import io.nvmeof.core.catalog.Catalog;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Route;
import io.nvmeof.core.catalog.ShownNamespaces;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.counters.ErrorLog;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.reactor.Reactor;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One association with a host. It belongs to its admin queue's reactor; I/O queues on other reactors read only the
 * volatile fields.
 */
public final class Controller {
    static final Subsystem DISCOVERY = new Subsystem(
            ConnectData.DISCOVERY_NQN,
            "",
            "nvmeof-target",
            true,
            Set.of(),
            Map.of(),
            null,
            1,
            ConnectData.MAX_CONTROLLER_ID,
            Namespaces.NONE);

    private final Target target;
    private final NvmeQueue adminQueue;
    private final long connectionId;
    private final int id;
    private final String hostNqn;
    private final UUID hostId;
    private final boolean discovery;

    private final Instant connectedAt = Instant.now();
    private final IoQueues ioQueues = new IoQueues();
    private final ErrorLog errorLog = new ErrorLog();
    private final AsyncEvents asyncEvents = new AsyncEvents();
    private final Features features = new Features();
    private final KeepAlive keepAlive = new KeepAlive(this);
    private final Shutdown shutdown = new Shutdown(this);
    private final ReservationNotices reservationNotices = new ReservationNotices(asyncEvents);

    private final CatalogView view;

    private int configuration;

    private volatile int statusRegister;
    private volatile @Nullable String endReason;

    Controller(
            NvmeQueue adminQueue, Catalog catalog, Subsystem subsystem, ConnectData host, long connectionId, int id) {
        this.target = adminQueue.target();
        this.adminQueue = adminQueue;
        this.connectionId = connectionId;
        this.id = id;
        hostNqn = host.hostNqn();
        hostId = host.hostId();
        discovery = subsystem.nqn().equals(ConnectData.DISCOVERY_NQN);
        view = new CatalogView(this, catalog, subsystem);
    }

    /** The host is let in: at its Connect command, or once it has authenticated. */
    void onAdmitted() {
        view.onAdmitted();
        keepAlive.heardAt(reactor().nowNanos());
        emit(EventType.CONTROLLER_CONNECTED, "the host connected as controller " + id);
    }

    /** Any thread. */
    public boolean isAdmitted() {
        return adminQueue.isTrusted();
    }

    public Target target() {
        return target;
    }

    public Reactor reactor() {
        return adminQueue.reactor();
    }

    public Route route() {
        return adminQueue.route();
    }

    long connectionId() {
        return connectionId;
    }

    public int id() {
        return id;
    }

    public String hostNqn() {
        return hostNqn;
    }

    public UUID hostId() {
        return hostId;
    }

    public boolean isDiscovery() {
        return discovery;
    }

    public CatalogView view() {
        return view;
    }

    public Subsystem subsystem() {
        return view.subsystem();
    }

    public ShownNamespaces shown() {
        return view.shown();
    }

    /** Those that the host may see. */
    public Namespaces namespaces() {
        return shown().namespaces();
    }

    /** The status for a namespace that has no store. One that a change has made anew is worth another try. */
    int whyNotReady(Namespace namespace) {
        if (!namespace.namesSameDiskAs(namespaces().find(namespace.id()))) {
            return Status.INVALID_NAMESPACE;
        }
        return Status.NAMESPACE_NOT_READY | (features.retryDelays() ? Status.RETRY_DELAY : 0);
    }

    public IoQueues ioQueues() {
        return ioQueues;
    }

    public ReservationNotices reservationNotices() {
        return reservationNotices;
    }

    public ErrorLog errorLog() {
        return errorLog;
    }

    public AsyncEvents asyncEvents() {
        return asyncEvents;
    }

    public Features features() {
        return features;
    }

    public KeepAlive keepAlive() {
        return keepAlive;
    }

    public Shutdown shutdown() {
        return shutdown;
    }

    public int configuration() {
        return configuration;
    }

    public int statusRegister() {
        return statusRegister;
    }

    public void setRegisters(int newConfiguration, int newStatus) {
        configuration = newConfiguration;
        statusRegister = newStatus;
    }

    /** Enabled, sound and not shut down. */
    boolean isReady() {
        return statusRegister == Registers.CSTS_READY;
    }

    /** Why it has ended, or null while it has not. */
    @Nullable
    String endReason() {
        return endReason;
    }

    void end(String reason) {
        if (endReason != null) {
            return;
        }
        endReason = reason;
        boolean shutDown = (statusRegister & Registers.CSTS_SHUTDOWN) != 0;
        statusRegister = Registers.CSTS_FATAL;
        target.registry().remove(this);
        ioQueues.closeAll(reason);
        adminQueue.close(reason);
        asyncEvents.abortAll(Status.ABORTED_QUEUE_DELETED);
        if (isAdmitted()) {
            emit(EventType.CONTROLLER_DISCONNECTED, shutDown ? "the host shut it down" : reason);
        }
    }

    void emit(EventType type, String reason) {
        target.events()
                .emit(new Event(
                        type,
                        "connection " + connectionId,
                        reason,
                        route().eventDetails(hostNqn, subsystem().nqn())));
    }

    /** Any thread. */
    ControllerStatus status() {
        ControllerStatus.State state = isReady()
                ? ControllerStatus.State.LIVE
                : statusRegister == 0 ? ControllerStatus.State.CONNECTED : ControllerStatus.State.SHUT_DOWN;
        return new ControllerStatus(
                connectionId,
                id,
                hostNqn,
                hostId,
                subsystem().nqn(),
                route(),
                state,
                connectedAt,
                Duration.ofMillis(features.keepAliveMillis()),
                view.identifiedNamespaces(),
                Stream.concat(Stream.of(adminQueue), ioQueues.present().stream())
                        .map(NvmeQueue::status)
                        .toList(),
                ioQueues.traffic());
    }
}
