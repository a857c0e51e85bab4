package io.nvmeof.fabric;

import static java.util.Objects.requireNonNull;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.rdma.connect.AcceptParameters;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.sys.rdma.ConnectionManager;
import io.nvmeof.transport.ListenAddress;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;

/** Answers connect requests. A request's age plays no part: the kernel absorbs retries, and a late accept works. */
record Admission(
        ConnectionManager cm,
        DeviceTracker tracker,
        Attachments attachments,
        Connections connections,
        FabricCounters counters,
        EventSink events) {
    private static final AcceptParameters PROBE_REPLY = new AcceptParameters(ByteBuffer.allocate(0), 0, 0);
    private static final Set<Integer> IWARP_HOST_LEFT = Set.of(Errno.ECONNRESET, Errno.EPIPE, Errno.ENOTCONN);
    private static final System.Logger LOG = System.getLogger(Admission.class.getName());

    void answer(long id, CmEvent.Request request, Listeners listeners) {
        try (var pending = new PendingRequest(cm, id)) {
            Listener listener = listeners.owning(request.listenId()).orElseThrow();
            boolean probe = listener.isProbe(request.listenId());
            if (tracker.find(request.context()) == null) {
                // A wildcard listener serves a new device before any news of it reaches us.
                tracker.scan();
            }
            RdmaDevice device = tracker.find(request.context());
            if (device == null) {
                refuse(pending, listener, request, whyNoDevice(request));
            } else if (probe) {
                answerProbe(pending, device);
            } else {
                admit(pending, request, new Origin(listener, device, request.remote()));
            }
        }
    }

    private String whyNoDevice(CmEvent.Request request) {
        return tracker.present().stream()
                .filter(device -> request.context() == 0 && device.lacksGuid())
                .max(Comparator.comparing(device -> device.description()
                        .addresses()
                        .contains(request.local().getAddress())))
                .map(RdmaDevice::whyGuidIsNeeded)
                .orElse("the request came in on an RDMA device that is not open");
    }

    private void answerProbe(PendingRequest pending, RdmaDevice device) {
        if (device.isPresent() && device.hasDatagramService()) {
            try {
                pending.accept(PROBE_REPLY, null);
                counters.probes.increment();
            } catch (NativeException e) {
                LOG.log(System.Logger.Level.DEBUG, "A probe could not be answered", e);
            }
        }
    }

    private void admit(PendingRequest pending, CmEvent.Request request, Origin origin) {
        attachments.use(origin.device());
        String problem = attachments.problem(origin.device());
        if (problem != null) {
            refuse(pending, origin, RdmaRejectStatus.NO_RESOURCES, problem);
            return;
        }
        var queueRequest = new QueueRequest(
                pending.id(),
                origin.listener().name(),
                request.local(),
                request.remote(),
                request.privateData(),
                request.initiatorDepth());
        Connection connection = null;
        try {
            connection =
                    connections.open(pending, origin, requireNonNull(attachments.of(origin.device())), queueRequest);
            connection.accept(pending);
            counters.accepts.increment();
            return;
        } catch (QueueRefusedException e) {
            refuse(pending, origin, e.status(), String.valueOf(e.getMessage()));
        } catch (NativeException e) {
            setupFailed(pending, origin, e);
        } catch (RuntimeException e) {
            LOG.log(System.Logger.Level.ERROR, "A connect request failed unexpectedly", e);
            counters.setupFailures.increment();
            events.emit(origin.event(EventType.INTERNAL_ERROR, "a connect request failed: " + e, "exception"));
        }
        if (connection != null) {
            connection.close("the connection could not be accepted");
        }
    }

    private void refuse(PendingRequest pending, Origin origin, RdmaRejectStatus status, String reason) {
        pending.reject(status);
        counters.rejects.increment(status);
        events.emit(origin.event(EventType.CONNECT_REFUSED, reason, FabricCounters.label(status)));
    }

    private void refuse(PendingRequest pending, Listener listener, CmEvent.Request request, String reason) {
        pending.reject(RdmaRejectStatus.NO_RESOURCES);
        counters.rejects.increment(RdmaRejectStatus.NO_RESOURCES);
        events.emit(new Event(
                EventType.CONNECT_REFUSED,
                listener.name(),
                reason,
                Map.of("hostAddress", ListenAddress.describe(request.remote()))));
    }

    /**
     * No event says that a host gave up before our answer: calls on its id just fail, on RoCE with EINVAL. A bad
     * argument of ours gives the same errno, but then the host is still there to take a reject.
     */
    private void setupFailed(PendingRequest pending, Origin origin, NativeException failure) {
        boolean hostWasThere = pending.reject(RdmaRejectStatus.NO_RESOURCES);
        if (failure.errno() == Errno.EINVAL ? !hostWasThere : IWARP_HOST_LEFT.contains(failure.errno())) {
            connections.reportDeparture(origin, Departure.ABANDONED);
            return;
        }
        counters.setupFailures.increment();
        if (hostWasThere) {
            counters.rejects.increment(RdmaRejectStatus.NO_RESOURCES);
        }
        events.emit(origin.event(
                EventType.CONNECT_FAILED, "the target could not set up a queue: " + failure.getMessage(), "target"));
    }
}
