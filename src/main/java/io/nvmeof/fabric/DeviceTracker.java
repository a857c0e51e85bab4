package io.nvmeof.fabric;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.ChangeFeed;
import io.nvmeof.sys.net.LinuxWaiter;
import io.nvmeof.sys.net.LocalAddress;
import io.nvmeof.sys.net.Waiter;
import io.nvmeof.sys.rdma.AsyncEvent;
import io.nvmeof.sys.rdma.DeviceDescription;
import io.nvmeof.sys.rdma.DeviceSource;
import io.nvmeof.sys.rdma.LinuxDevices;
import io.nvmeof.sys.rdma.UnopenedDevice;
import io.nvmeof.transport.LostDevice;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which RDMA devices exist and tells its clients, on the CM thread.
 *
 * <p>Scans are the one source of truth. Uevents, route messages and port events only bring the next scan forward, so a
 * process that gets none of them reaches the same state a little later.
 */
@Singleton
public final class DeviceTracker {
    static final Duration SCAN_INTERVAL = Duration.ofSeconds(2);
    /** Makes a burst of hints cost one scan, and a storm of them a bounded share of the thread. */
    private static final Duration SHORTEST_SCAN_INTERVAL = Duration.ofMillis(25);

    private static final int ASYNC_EVENTS_PER_TURN = 256;

    private final DeviceSource source;
    private final Waiter waiter;
    private final Clock clock;
    private final EventSink events;
    private final LostDevices lost;
    private final List<DeviceClient> clients = new ArrayList<>();
    private final Map<Long, RdmaDevice> devices = new LinkedHashMap<>();

    private List<ChangeFeed> feeds = List.of();
    private DeviceSource.Scan lastScan = new DeviceSource.Scan(List.of(), List.of(), List.of());
    private @Nullable String scanFailure;
    private long scannedAtNanos;
    private boolean scanWanted;
    private boolean stopping;

    @Inject
    public DeviceTracker(EventSink events) {
        this(new LinuxDevices(), new LinuxWaiter(), Clock.SYSTEM, events);
    }

    DeviceTracker(DeviceSource source, Waiter waiter, Clock clock, EventSink events) {
        this.source = source;
        this.waiter = waiter;
        this.clock = clock;
        this.events = events;
        this.lost = new LostDevices(source, events);
    }

    /** What the tracker's descriptors are watched by. The thread that runs the tracker waits in it. */
    Waiter waiter() {
        return waiter;
    }

    /** The client hears at once of the devices that are already present. */
    void register(DeviceClient client) {
        clients.add(client);
        present().forEach(client::added);
    }

    void start() {
        // Before the first scan, so that no change falls between the two.
        feeds = source.openFeeds();
        for (ChangeFeed feed : feeds) {
            waiter.watch(feed.fd(), () -> scanWanted |= feed.drain());
        }
        scan();
    }

    /** Has every client let go of every device. That is complete once {@link #devices} is empty. */
    void stop() {
        stopping = true;
        for (ChangeFeed feed : feeds) {
            waiter.unwatch(feed.fd());
            feed.close();
        }
        feeds = List.of();
        for (RdmaDevice device : devices()) {
            if (device.isPresent()) {
                dismiss(device, "the target is stopping", () -> releaseIfDone(device));
            } else {
                releaseIfDone(device);
            }
        }
    }

    List<RdmaDevice> devices() {
        return List.copyOf(devices.values());
    }

    List<RdmaDevice> present() {
        return devices.values().stream().filter(RdmaDevice::isPresent).toList();
    }

    @Nullable
    RdmaDevice find(long context) {
        return devices.get(context);
    }

    List<LocalAddress> addresses() {
        return lastScan.addresses();
    }

    List<UnopenedDevice> unopened() {
        return lastScan.unopened();
    }

    List<LostDevice> lostDevices() {
        return lost.list();
    }

    /** Why no device is present, in the most telling words known. */
    String whyNoDevice() {
        if (!devices.isEmpty()) {
            return devices().getLast().removalReason();
        }
        return whyOneIsMissing()
                .orElse("there is no RDMA device"
                        + (scanFailure == null ? " that this process can open" : ": " + scanFailure));
    }

    /** What became of a device that should be present, if any is known. */
    Optional<String> whyOneIsMissing() {
        return Stream.concat(
                        unopened().stream().map(UnopenedDevice::reason),
                        lost.list().reversed().stream().map(LostDevice::reason))
                .findFirst();
    }

    void scanSoon() {
        scanWanted = true;
    }

    long nanosUntilDue() {
        if (stopping) {
            return Long.MAX_VALUE;
        }
        Duration interval = scanWanted ? SHORTEST_SCAN_INTERVAL : SCAN_INTERVAL;
        return Math.max(0, interval.toNanos() - (clock.nanos() - scannedAtNanos));
    }

    void scanIfDue() {
        if (nanosUntilDue() == 0) {
            scan();
        }
    }

    /** Calls the clients, so none of them may call it from a callback. */
    void scan() {
        if (stopping) {
            return;
        }
        boolean hinted = scanWanted;
        scanWanted = false;
        try {
            DeviceSource.Scan scan = source.scan(hinted);
            scanFailure = null;
            adopt(scan);
        } catch (NativeException e) {
            // Not knowing is no reason to drop what works.
            scanFailure = e.getMessage();
        }
        scannedAtNanos = clock.nanos();
    }

    private void adopt(DeviceSource.Scan scan) {
        boolean changed = !scan.equals(lastScan);
        for (UnopenedDevice device : scan.unopened()) {
            if (!unopened().contains(device)) {
                events.emit(new Event(EventType.DEVICE_UNUSABLE, device.name(), device.reason()));
            }
        }
        lastScan = scan;
        Set<Long> listed =
                scan.devices().stream().map(DeviceDescription::context).collect(Collectors.toSet());
        for (RdmaDevice device : devices()) {
            if (!listed.contains(device.context())) {
                device.unlist();
                remove(device, "was removed");
                releaseIfDone(device);
            }
        }
        for (DeviceDescription description : scan.devices()) {
            RdmaDevice device = devices.get(description.context());
            if (device == null) {
                add(description);
            } else if (device.isPresent()) {
                reportPortChanges(device.description(), description);
                device.describe(description);
            }
        }
        lost.refresh();
        clients.forEach(client -> client.scanned(changed));
    }

    private void add(DeviceDescription description) {
        var device = new RdmaDevice(description);
        devices.put(device.context(), device);
        lost.forget(description);
        waiter.watch(description.asyncFd(), () -> readAsyncEvents(device));
        events.emit(new Event(EventType.DEVICE_ADDED, device.name(), "RDMA device " + device.name() + " is present"));
        clients.forEach(client -> client.added(device));
    }

    /**
     * The one way out for a device. A scan, the connection manager and the device itself may each report the same
     * removal, in any order.
     *
     * @param what completes "RDMA device NAME ..."
     */
    void remove(RdmaDevice device, String what) {
        if (device.isPresent()) {
            dismiss(device, announceRemoval(device, what), () -> releaseIfDone(device));
            scanSoon();
        }
    }

    /** Starts afresh on a device that works, but on which something that its connections share is lost. */
    void restart(RdmaDevice device, String what) {
        dismiss(device, announceRemoval(device, what), () -> {
            if (device.isListed() && !stopping) {
                add(device.description());
                scanSoon();
            } else {
                releaseIfDone(device);
            }
        });
    }

    private String announceRemoval(RdmaDevice device, String what) {
        String reason = "RDMA device " + device.name() + " " + what;
        events.emit(new Event(EventType.DEVICE_REMOVED, device.name(), reason));
        return reason;
    }

    private void dismiss(RdmaDevice device, String reason, Runnable then) {
        device.beginRemoval(reason);
        waiter.unwatch(device.description().asyncFd());
        clients.forEach(client -> client.leaving(device));
        dismissFrom(clients.size() - 1, device, then);
    }

    private void dismissFrom(int client, RdmaDevice device, Runnable then) {
        if (client < 0) {
            device.abandon();
            then.run();
        } else {
            clients.get(client).removed(device, () -> dismissFrom(client - 1, device, then));
        }
    }

    /** A dead device stays in the table while it is listed, or the next scan would take it for a new one. */
    private void releaseIfDone(RdmaDevice device) {
        boolean done = device.phase() == RdmaDevice.Phase.ABANDONED && (stopping || !device.isListed());
        if (done && devices.remove(device.context(), device)) {
            source.release(device.context());
            if (!stopping) {
                lost.add(device.description());
                // It may have returned while its old self was being freed.
                present().forEach(other -> lost.forget(other.description()));
            }
        }
    }

    private void reportPortChanges(DeviceDescription before, DeviceDescription after) {
        for (DeviceDescription.Port port : after.ports()) {
            if (before.ports().stream()
                    .anyMatch(old -> old.number() == port.number() && old.active() != port.active())) {
                events.emit(new Event(
                        port.active() ? EventType.PORT_UP : EventType.PORT_DOWN,
                        after.name(),
                        "port " + port.number() + " of " + after.name() + (port.active() ? " is up" : " has no link"),
                        Map.of("port", Integer.toString(port.number()))));
            }
        }
    }

    private void readAsyncEvents(RdmaDevice device) {
        for (int i = 0; i < ASYNC_EVENTS_PER_TURN && device.isPresent(); i++) {
            AsyncEvent event;
            try {
                event = source.nextAsyncEvent(device.context());
            } catch (NativeException e) {
                remove(device, "was cut off by its driver");
                return;
            }
            if (event == null) {
                return;
            }
            switch (event.kind()) {
                case DEVICE_FATAL -> remove(device, "reported a fatal error");
                case SHARED_QUEUE_ERROR -> restart(device, "is set up again after a " + event.description());
                case PORT_CHANGE -> scanSoon();
                case COMMUNICATION_ESTABLISHED, QUEUE_PAIR_ERROR ->
                    clients.forEach(client -> client.queuePairEvent(event));
                case OTHER -> {}
            }
        }
    }
}
