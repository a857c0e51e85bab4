package io.nvmeof.fabric;

import io.nvmeof.events.EventSink;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.sys.rdma.ConnectionManager;
import io.nvmeof.sys.rdma.RdmaCm;
import io.nvmeof.sys.rdma.RdmaSysfs;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.TransportThread;
import io.nvmeof.transport.TransportTotals;
import io.nvmeof.transport.WantedListener;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;

/**
 * The thread that owns the connection manager's channel, every id and the device tracker. Any thread may call the
 * public methods.
 */
@Singleton
public final class CmEventLoop extends TransportThread {
    private final DeviceTracker tracker;

    private final FabricCounters counters = new FabricCounters();
    private final EventChannel channel;
    private final Attachments attachments;
    private final Connections connections;
    private final Listeners listeners;
    private final Admission admission;
    private final StatusReader statusReader;

    @Inject
    public CmEventLoop(DataPath dataPath, DeviceTracker tracker, EventSink events) {
        this(dataPath, tracker, events, new RdmaCm(), Clock.SYSTEM);
    }

    CmEventLoop(DataPath dataPath, DeviceTracker tracker, EventSink events, ConnectionManager cm, Clock clock) {
        super("nvmeof-cm", "connection manager", tracker.waiter(), clock, events);
        this.tracker = tracker;
        channel = new EventChannel(cm, tracker.waiter(), this::dispatch);
        attachments = new Attachments(dataPath, tracker, this::post, clock, events);
        connections = new Connections(cm, tracker, this::post, counters, events);
        var fabric = new Binding.Fabric(cm, channel, tracker, clock);
        listeners = new Listeners(spec -> new Listener(spec, fabric, attachments, counters, events), connections);
        admission = new Admission(cm, tracker, attachments, connections, counters, events);
        statusReader = new StatusReader(tracker, attachments, listeners, connections);
    }

    @Override
    public TransportType type() {
        return TransportType.RDMA;
    }

    @Override
    public TransportTotals totals() {
        return counters.totals(PortCounters.read(RdmaSysfs.SYSTEM, status().devices()));
    }

    @Override
    protected void onStart() {
        // A removal runs backwards: no new requests, then no queues, then nothing that queues share.
        tracker.register(attachments);
        tracker.register(connections);
        tracker.register(listeners);
        tracker.start();
    }

    @Override
    protected void onListeners(List<WantedListener> wanted) {
        tracker.scan();
        listeners.apply(wanted);
    }

    @Override
    protected void onStop() {
        listeners.removeAll("the target is stopping");
        tracker.stop();
    }

    @Override
    protected long nanosUntilDue() {
        return Math.min(tracker.nanosUntilDue(), Math.min(attachments.nanosUntilDue(), listeners.nanosUntilDue()));
    }

    @Override
    protected void reconcile() {
        tracker.scanIfDue();
        attachments.retryIfDue();
        listeners.reconcile();
        attachments.keepOnly(device -> connections.countOn(device) > 0 || listeners.mayUse(device));
    }

    @Override
    protected TransportStatus readStatus() {
        return statusReader.read();
    }

    @Override
    protected boolean hasLeftovers() {
        return connections.outliveTheirListener();
    }

    @Override
    protected boolean tryClose() {
        boolean empty = tracker.devices().isEmpty();
        if (empty) {
            channel.close();
        }
        return empty;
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
}
