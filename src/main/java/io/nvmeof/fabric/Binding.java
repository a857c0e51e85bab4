package io.nvmeof.fabric;

import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.sys.rdma.CmEventType;
import io.nvmeof.sys.rdma.ConnectionManager;
import io.nvmeof.transport.Backoff;
import io.nvmeof.transport.ListenAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The wish to listen on one address and port, which outlives any {@code rdma_cm_id}. Every fault takes the same way:
 * {@link #drop} the id, and let {@link #bindIfDue} make a new one.
 */
final class Binding {
    /** Also how late we notice what nothing announces, such as another process giving up the port. */
    private static final Duration LONGEST_RETRY_WAIT = Duration.ofSeconds(1);

    private static final long NO_ID = 0;

    /** What all bindings work with. */
    record Fabric(ConnectionManager cm, EventChannel channel, DeviceTracker tracker, Clock clock) {}

    private final ConnectionManager cm;
    private final EventChannel channel;
    private final DeviceTracker tracker;
    private final ConnectionManager.Service service;
    private final ListenAddress address;
    private final int port;
    private final Backoff retry;

    private long id = NO_ID;
    private @Nullable RdmaDevice device;
    private int devicePort;
    private @Nullable Integer trafficClass;
    private SortedSet<Integer> interfaces = new TreeSet<>();
    private String whyUnbound = "not bound yet";

    Binding(Fabric fabric, ConnectionManager.Service service, ListenAddress address, int port) {
        this.cm = fabric.cm();
        this.channel = fabric.channel();
        this.tracker = fabric.tracker();
        this.service = service;
        this.address = address;
        this.port = port;
        this.retry = new Backoff(fabric.clock(), LONGEST_RETRY_WAIT);
    }

    int port() {
        return port;
    }

    @Nullable
    Integer trafficClass() {
        return trafficClass;
    }

    /** An iWARP driver is told the class once, as it begins to listen. Connections outlive their listener's id. */
    void setTrafficClass(@Nullable Integer wanted) {
        boolean changed = !Objects.equals(wanted, trafficClass);
        trafficClass = wanted;
        if (changed && isBound() && (device == null || device.isIwarp())) {
            drop("the traffic class changed");
            bindIfDue();
        }
    }

    boolean isBound() {
        return id != NO_ID;
    }

    boolean hasId(long other) {
        return isBound() && id == other;
    }

    /**
     * The devices on which the kernel listens for us. Under a wildcard id it keeps a child id on every device, and
     * tells user space nothing of them.
     */
    List<RdmaDevice> children() {
        if (!isBound()) {
            return List.of();
        }
        return device == null ? tracker.present() : List.of(device);
    }

    /** Why it has no {@linkplain #children children}. */
    String whyIdle() {
        return isBound() || tracker.present().isEmpty() ? tracker.whyNoDevice() : whyUnbound;
    }

    /** Null if the port of the address has a link, or under a wildcard any port of the child. */
    @Nullable
    String whyNoLink(RdmaDevice child) {
        if (!child.hasActivePort()) {
            return "RDMA device " + child.name() + " has no link";
        }
        return onlyOwnPortIsDown() ? "port " + devicePort + " of RDMA device " + child.name() + " has no link" : null;
    }

    private boolean onlyOwnPortIsDown() {
        return device != null && device.hasActivePort() && !device.isActive(devicePort);
    }

    long nanosUntilDue() {
        return isBound() ? Long.MAX_VALUE : retry.nanosUntilDue();
    }

    /** Returns whether it made a new id. */
    boolean bindIfDue() {
        if (isBound() || !retry.isDue()) {
            return false;
        }
        String obstacle = bind();
        if (obstacle != null) {
            whyUnbound = obstacle;
            retry.failed();
        }
        return obstacle == null;
    }

    /** Returns what is in the way, or null once it listens. */
    private @Nullable String bind() {
        if (tracker.present().isEmpty()) {
            return tracker.whyNoDevice();
        }
        interfaces = address.interfacesIn(tracker.addresses());
        if (interfaces.isEmpty() && !address.isWildcard()) {
            return address.absence();
        }
        try {
            channel.ensureOpen();
        } catch (NativeException e) {
            return "the RDMA connection manager cannot be opened (" + e.getMessage()
                    + "); load the rdma_ucm module, and give the process /dev/infiniband/rdma_cm";
        }
        long candidate = NO_ID;
        try {
            candidate = cm.bind(service, address.socketAddress(port, interfaces));
            RdmaDevice home = tracker.find(cm.context(candidate));
            String obstacle = address.isWildcard() ? null : whyUnfit(home, cm.context(candidate));
            if (obstacle == null) {
                cm.listen(candidate, trafficClass);
                device = home;
                devicePort = cm.port(candidate);
                id = candidate;
            }
            return obstacle;
        } catch (NativeException e) {
            return explain(e);
        } finally {
            if (candidate != NO_ID && !isBound()) {
                cm.destroyId(candidate);
            }
        }
    }

    private @Nullable String whyUnfit(@Nullable RdmaDevice home, long context) {
        if (context == 0) {
            // The kernel lets a loopback address bind with nothing behind it, and librdmacm ignores a zero GUID.
            return deviceless();
        }
        if (home == null) {
            tracker.scanSoon();
            return "the RDMA device of " + address + " is not open yet";
        }
        if (!home.isPresent()) {
            return home.removalReason();
        }
        if (service == ConnectionManager.Service.DATAGRAM && !home.hasDatagramService()) {
            return home.name() + " is an iWARP device, and iWARP has no datagram service";
        }
        return null;
    }

    private String explain(NativeException e) {
        return e.errno() == Errno.ENODEV ? deviceless() : address.explain(e, port);
    }

    private String deviceless() {
        for (RdmaDevice present : tracker.present()) {
            if (present.lacksGuid() && present.description().addresses().contains(address.ip())) {
                return present.whyGuidIsNeeded();
            }
        }
        return "no RDMA device has address " + address
                + tracker.whyOneIsMissing().map(why -> "; " + why).orElse("");
    }

    /** Destroys the id, if there is one. The old must go before the new can bind. */
    void drop(String reason) {
        if (isBound()) {
            cm.destroyId(id);
            id = NO_ID;
            device = null;
            whyUnbound = reason;
            retry.reset();
        }
    }

    void retryNow() {
        retry.reset();
    }

    void onEvent(CmEvent event) {
        if (event.type() == CmEventType.ADDR_CHANGE) {
            // On a real adapter the old id goes deaf.
            drop("the hardware address behind " + address + " changed, as in a bond fail-over");
        } else if (event.type() == CmEventType.DEVICE_REMOVAL && device != null) {
            tracker.remove(device, "was removed");
        }
    }

    void deviceRemoved(RdmaDevice removed) {
        if (removed.equals(device)) {
            drop(removed.removalReason());
        }
    }

    /** No event tells an id that its address has gone or moved: it stays where it was and hears nothing. */
    void followAddress() {
        if (device == null) {
            return;
        }
        SortedSet<Integer> current = address.interfacesIn(tracker.addresses());
        if (!current.isEmpty() && !current.equals(interfaces)) {
            drop("address " + address + " moved to another network interface");
        } else if (current.isEmpty()
                || !device.description().addresses().contains(address.ip())
                || onlyOwnPortIsDown()) {
            confirmDevice(device);
        }
    }

    /**
     * Asks the kernel where the address leads now, by binding a spare id to any free port of it. A bond may have taken it
     * to another port of the same device, where the id still hears requests.
     */
    private void confirmDevice(RdmaDevice expected) {
        try {
            long trial = cm.bind(service, address.socketAddress(0, interfaces));
            long context = cm.context(trial);
            devicePort = cm.port(trial);
            cm.destroyId(trial);
            if (context != expected.context()) {
                drop("address " + address + " moved to another RDMA device");
            }
        } catch (NativeException e) {
            if (e.errno() == Errno.EADDRNOTAVAIL || e.errno() == Errno.ENODEV) {
                drop(explain(e));
            }
        }
    }
}
