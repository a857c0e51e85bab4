package io.nvmeof.fabric;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Waiter;
import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.sys.rdma.ConnectionManager;
import io.nvmeof.sys.rdma.RdmaCm;
import io.nvmeof.sys.rdma.RdmaSysfs;
import io.nvmeof.transport.Pulse;
import io.nvmeof.transport.Transport;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.TransportTotals;
import io.nvmeof.transport.WantedListener;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns the connection manager's channel, every id and the device tracker. Any thread may call the
 * public methods.
 */
@Singleton
public final class CmEventLoop implements Transport {
    /** The loop makes progress at least this often, also when idle. */
    public static final Duration LONGEST_SLEEP = DeviceTracker.SCAN_INTERVAL;

    private static final System.Logger LOG = System.getLogger(CmEventLoop.class.getName());

    private final DeviceTracker tracker;
    private final Waiter waiter;
    private final Clock clock;
    private final EventSink events;
    private final FabricCounters counters = new FabricCounters();
    private final EventChannel channel;
    private final Attachments attachments;
    private final Connections connections;
    private final Listeners listeners;
    private final Admission admission;
    private final StatusReader statusReader;

    private final Queue<Runnable> mailbox = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Void>> unfinishedChanges = new ConcurrentLinkedQueue<>();
    private final List<CompletableFuture<Void>> appliedChanges = new ArrayList<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile TransportStatus status = TransportStatus.EMPTY;
    private volatile long progressNanos;
    private volatile @Nullable String failure;
    private boolean stopping;

    @Inject
    public CmEventLoop(DataPath dataPath, DeviceTracker tracker, EventSink events) {
        this(dataPath, tracker, events, new RdmaCm(), Clock.SYSTEM);
    }

    CmEventLoop(DataPath dataPath, DeviceTracker tracker, EventSink events, ConnectionManager cm, Clock clock) {
        this.tracker = tracker;
        this.waiter = tracker.waiter();
        this.clock = clock;
        this.events = events;
        channel = new EventChannel(cm, waiter, this::dispatch);
        attachments = new Attachments(dataPath, tracker, this::post, clock, events);
        connections = new Connections(cm, tracker, this::post, counters, events);
        var fabric = new Binding.Fabric(cm, channel, tracker, clock);
        listeners = new Listeners(spec -> new Listener(spec, fabric, attachments, counters, events), connections);
        admission = new Admission(cm, tracker, attachments, connections, counters, events);
        statusReader = new StatusReader(tracker, attachments, listeners, connections);
        progressNanos = clock.nanos();
    }

    @Override
    public void start() {
        if (started.compareAndSet(false, true)) {
            progressNanos = clock.nanos();
            Thread.ofPlatform().name("nvmeof-cm").daemon().start(this::run);
        }
    }

    @Override
    public CompletableFuture<Void> apply(List<WantedListener> specs) {
        List<WantedListener> wanted = List.copyOf(specs);
        if (wanted.stream().map(WantedListener::name).distinct().count() < wanted.size()) {
            throw new IllegalArgumentException("two listeners have the same name");
        }
        var change = new CompletableFuture<Void>();
        unfinishedChanges.add(change);
        post(() -> {
            if (!stopping) {
                tracker.scan();
                listeners.apply(wanted);
                appliedChanges.add(change);
            }
        });
        if (ended.isDone()) {
            failUnfinishedChanges();
        }
        return change;
    }

    @Override
    public CompletableFuture<Void> stop() {
        if (started.compareAndSet(false, true)) {
            end();
        } else {
            beginStop();
        }
        return ended.copy();
    }

    @Override
    public TransportStatus status() {
        return status;
    }

    @Override
    public TransportTotals totals() {
        return counters.totals(PortCounters.read(RdmaSysfs.SYSTEM, status.devices()));
    }

    @Override
    public Pulse pulse() {
        return new Pulse(
                "connection manager", Duration.ofNanos(clock.nanos() - progressNanos), Optional.ofNullable(failure));
    }

    private void post(Runnable task) {
        mailbox.add(task);
        waiter.wake();
    }

    private void run() {
        try {
            open();
            while (turn()) {
                progressNanos = clock.nanos();
            }
        } catch (Throwable e) {
            // Nothing is freed: after an unknown fault the reactors may still use it.
            String reason = "the connection manager's thread died: " + e;
            failure = reason;
            LOG.log(System.Logger.Level.ERROR, "The connection manager's thread died", e);
            events.emit(new Event(EventType.INTERNAL_ERROR, "connection manager", reason));
        } finally {
            end();
        }
    }

    void open() {
        // A removal runs backwards: no new requests, then no queues, then nothing that queues share.
        tracker.register(attachments);
        tracker.register(connections);
        tracker.register(listeners);
        tracker.start();
        status = statusReader.read();
    }

    /** Waits for something to do, and does it. Returns false once the loop has stopped and holds nothing. */
    boolean turn() {
        waiter.poll(nanosUntilDue());
        for (Runnable task = mailbox.poll(); task != null; task = mailbox.poll()) {
            task.run();
        }
        tracker.scanIfDue();
        attachments.retryIfDue();
        listeners.reconcile();
        status = statusReader.read();
        if (!connections.outliveTheirListener()) {
            appliedChanges.forEach(change -> change.complete(null));
            appliedChanges.clear();
            unfinishedChanges.removeIf(CompletableFuture::isDone);
        }
        if (stopping && tracker.devices().isEmpty()) {
            channel.close();
            return false;
        }
        return true;
    }

    private long nanosUntilDue() {
        return Math.min(
                Math.min(LONGEST_SLEEP.toNanos(), tracker.nanosUntilDue()),
                Math.min(attachments.nanosUntilDue(), listeners.nanosUntilDue()));
    }

    private void dispatch(CmEvent event) {
        counters.cmEvents.increment(event.type());
        CmEvent.Request request = event.request();
        if (request != null) {
            admission.answer(event.id(), request, listeners);
        } else if (!connections.onEvent(event)) {
            listeners.onEvent(event);
        }
    }

    void beginStop() {
        post(() -> {
            if (!stopping) {
                stopping = true;
                listeners.removeAll("the target is stopping");
                tracker.stop();
            }
        });
    }

    private void end() {
        waiter.close();
        ended.complete(null);
        failUnfinishedChanges();
    }

    private void failUnfinishedChanges() {
        var cause = new IllegalStateException(pulse().failure().orElse("the connection manager has stopped"));
        unfinishedChanges.forEach(change -> change.completeExceptionally(cause));
        unfinishedChanges.removeIf(CompletableFuture::isDone);
    }
}
