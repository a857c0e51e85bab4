package io.nvmeof.target;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.reactor.Reactor;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One association with a host. It belongs to its admin queue's reactor; I/O queues on other reactors read only the
 * volatile fields and claim their ids.
 */
final class Controller {
    /** A discovery controller whose host sends no keep-alives must not stay for ever. */
    private static final Duration DISCOVERY_TIMEOUT = Duration.ofMinutes(2);

    static final Subsystem DISCOVERY = new Subsystem(
            ConnectData.DISCOVERY_NQN,
            "",
            "nvmeof-target",
            true,
            Set.of(),
            Map.of(),
            null,
            1,
            TargetLimits.MAX_CONTROLLER_ID,
            Namespaces.NONE);

    private final Target target;
    private final NvmeQueue adminQueue;
    private final long connectionId;
    private final int id;
    private final String hostNqn;
    private final UUID hostId;
    private final boolean discovery;

    private final Instant connectedAt = Instant.now();
    private final AtomicReferenceArray<@Nullable NvmeQueue> ioQueues =
            new AtomicReferenceArray<>(TargetLimits.MAX_IO_QUEUES + 1);
    private final AtomicReference<ControllerStatus.Traffic> pastTraffic =
            new AtomicReference<>(ControllerStatus.Traffic.NONE);
    private final ErrorLog errorLog = new ErrorLog();
    private final AsyncEvents asyncEvents = new AsyncEvents();
    private final Features features = new Features();
    private final Shutdown shutdown = new Shutdown(this);
    private final ReservationNotices reservationNotices = new ReservationNotices(asyncEvents);

    private Catalog followed;
    private int configuration;

    private long anaChanges;
    private boolean authenticates;
    private volatile boolean hadIoQueue;
    private volatile Subsystem subsystem;
    private volatile Exposure exposure;

    private volatile int statusRegister;
    private volatile long lastHeardNanos;
    private volatile @Nullable String endReason;

    Controller(
            NvmeQueue adminQueue, Catalog catalog, Subsystem subsystem, ConnectData host, long connectionId, int id) {
        this.target = adminQueue.target();
        this.adminQueue = adminQueue;
        this.followed = catalog;
        this.subsystem = subsystem;
        this.connectionId = connectionId;
        this.id = id;
        hostNqn = host.hostNqn();
        hostId = host.hostId();
        discovery = subsystem.nqn().equals(ConnectData.DISCOVERY_NQN);
        authenticates = subsystem.credentials().containsKey(hostNqn);
        Portal portal = catalog.portal(route().listener());
        exposure = new Exposure(subsystem.namespaces(), hostNqn, portal == null ? Map.of() : portal.anaStates());
    }

    /** The host is let in: at its Connect command, or once it has authenticated. */
    void onAdmitted() {

        lastHeardNanos = reactor().nowNanos();
        emit(EventType.CONTROLLER_CONNECTED, "the host connected as controller " + id);
    }

    /** Any thread. */
    boolean isAdmitted() {
        return adminQueue.isTrusted();
    }

    boolean authenticates() {
        return authenticates;
    }

    Reactor reactor() {
        return adminQueue.reactor();
    }

    Route route() {
        return adminQueue.route();
    }

    long connectionId() {
        return connectionId;
    }

    int id() {
        return id;
    }

    String hostNqn() {
        return hostNqn;
    }

    UUID hostId() {
        return hostId;
    }

    boolean isDiscovery() {
        return discovery;
    }

    Subsystem subsystem() {
        return subsystem;
    }

    Exposure exposure() {
        return exposure;
    }

    /** Those that the host may see. */
    Namespaces namespaces() {
        return exposure.namespaces();
    }

    long anaChanges() {
        return anaChanges;
    }

    ReservationNotices reservationNotices() {
        return reservationNotices;
    }

    ErrorLog errorLog() {
        return errorLog;
    }

    AsyncEvents asyncEvents() {
        return asyncEvents;
    }

    Features features() {
        return features;
    }

    Shutdown shutdown() {
        return shutdown;
    }

    int configuration() {
        return configuration;
    }

    int statusRegister() {
        return statusRegister;
    }

    void setRegisters(int newConfiguration, int newStatus) {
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

    /** Any reactor. Every command counts as a keep-alive. */
    void heardAt(long nanos) {
        lastHeardNanos = nanos;
    }

    void checkKeepAlive() {
        long timeoutNanos = TimeUnit.MILLISECONDS.toNanos(features.keepAliveMillis());
        if (timeoutNanos == 0 && discovery) {
            timeoutNanos = DISCOVERY_TIMEOUT.toNanos();
        }
        // Queues report their commands only at their own ticks.
        if (timeoutNanos > 0 && reactor().nowNanos() - lastHeardNanos > timeoutNanos + Reactor.TICK_NANOS) {
            end("no keep-alive came for " + TimeUnit.NANOSECONDS.toMillis(timeoutNanos) + " ms");
        }
    }

    /** Any reactor. Check {@link #isReady()} afterwards: a reset or the end may have passed this queue by. */
    boolean claimIoQueue(NvmeQueue queue) {
        hadIoQueue = true;
        return ioQueues.compareAndSet(queue.id(), null, queue);
    }

    boolean hadIoQueue() {
        return hadIoQueue;
    }

    /** Any reactor. */
    void releaseIoQueue(NvmeQueue queue) {
        if (ioQueues.compareAndSet(queue.id(), queue, null)) {
            pastTraffic.accumulateAndGet(queue.traffic(), ControllerStatus.Traffic::plus);
        }
    }

    List<NvmeQueue> ioQueues() {
        return IntStream.range(1, ioQueues.length())
                .mapToObj(ioQueues::get)
                .filter(Objects::nonNull)
                .toList();
    }

    void closeIoQueues(String reason) {
        ioQueues().forEach(queue -> queue.reactor().execute(() -> queue.close(reason)));
    }

    void end(String reason) {
        if (endReason != null) {
            return;
        }
        endReason = reason;
        boolean shutDown = (statusRegister & Registers.CSTS_SHUTDOWN) != 0;
        statusRegister = Registers.CSTS_FATAL;
        target.registry().remove(this);
        closeIoQueues(reason);
        adminQueue.close(reason);
        asyncEvents.abortAll(Status.ABORTED_QUEUE_DELETED);
        if (isAdmitted()) {
            emit(EventType.CONTROLLER_DISCONNECTED, shutDown ? "the host shut it down" : reason);
        }
    }

    void emit(EventType type, String reason) {
        target.events()
                .emit(new Event(
                        type, "connection " + connectionId, reason, route().eventDetails(hostNqn, subsystem.nqn())));
    }

    /** Takes on the present configuration: ends if that no longer allows it, and otherwise tells the host what is new. */
    void followCatalog() {
        Catalog before = followed;
        followed = target.catalog();
        if (endReason != null) {
            return;
        }
        if (discovery) {
            if (before.discoveryGeneration() != followed.discoveryGeneration()
                    && !DiscoveryLog.entries(before, this).equals(DiscoveryLog.entries(followed, this))) {
                asyncEvents.raise(Notice.DISCOVERY_LOG_CHANGED);
            }
            return;
        }
        Subsystem next = followed.find(subsystem.nqn());
        if (next == null) {
            end("the subsystem was deleted");
        } else if (!next.allows(hostNqn)) {
            end("the host is no longer allowed");
        } else if (!next.isServedOn(route().listener())) {
            end("the subsystem is no longer served on this listener");
        } else if (!authenticates && next.credentials().containsKey(hostNqn)) {
            end("the host must authenticate from now on");
        } else {
            authenticates = next.credentials().containsKey(hostNqn);
            subsystem = next;
            expose(exposure.next(next.namespaces(), followed.portal(route().listener())));
        }
    }

    private void expose(Exposure next) {
        Exposure before = exposure;
        if (next.equals(before)) {
            return;
        }
        exposure = next;
        IntStream.concat(before.unlike(next), next.unlike(before)).forEach(asyncEvents::namespaceChanged);
        if (!next.groups().equals(before.groups())) {
            anaChanges++;
            asyncEvents.raise(Notice.ANA_CHANGED);
        }
    }

    void namespaceChanged(Namespace namespace) {
        if (namespace.equals(namespaces().find(namespace.id()))) {
            if (namespace.isUsable()) {
                asyncEvents.namespaceChanged(namespace.id());
            }
            if (namespace.spec().shared()) {
                expose(exposure.renewed());
            }
        }
    }

    /** Any thread. */
    ControllerStatus status() {
        List<NvmeQueue> present = ioQueues();
        ControllerStatus.State state = isReady()
                ? ControllerStatus.State.LIVE
                : statusRegister == 0 ? ControllerStatus.State.CONNECTED : ControllerStatus.State.SHUT_DOWN;
        return new ControllerStatus(
                connectionId,
                id,
                hostNqn,
                hostId,
                subsystem.nqn(),
                route(),
                state,
                connectedAt,
                Duration.ofMillis(features.keepAliveMillis()),
                Stream.concat(Stream.of(adminQueue), present.stream())
                        .map(NvmeQueue::status)
                        .toList(),
                present.stream().map(NvmeQueue::traffic).reduce(pastTraffic.get(), ControllerStatus.Traffic::plus));
    }
}
