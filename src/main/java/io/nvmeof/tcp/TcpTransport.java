package io.nvmeof.tcp;

import io.nvmeof.core.Target;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.ChangeFeed;
import io.nvmeof.sys.net.LinuxWaiter;
import io.nvmeof.sys.net.NetlinkFeed;
import io.nvmeof.sys.net.Waiter;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.TransportThread;
import io.nvmeof.transport.TransportTotals;
import io.nvmeof.transport.WantedListener;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** NVMe/TCP, and the thread that owns its listening sockets and the connections that are no queue yet. */
public final class TcpTransport extends TransportThread {
    /** How late an overdue connection is closed, and an address is missed where netlink tells nothing. */
    private static final Duration SCAN_INTERVAL = Duration.ofSeconds(1);

    /** Makes a storm of hints cost a bounded share of the thread. */
    private static final Duration SHORTEST_SCAN_INTERVAL = Duration.ofMillis(25);

    private static final System.Logger LOG = System.getLogger(TcpTransport.class.getName());

    private final Waiter waiter;
    private final Clock clock;
    private final TcpCounters counters = new TcpCounters();
    private final TcpListeners listeners;
    private @Nullable ChangeFeed addressChanges;
    private boolean hinted;
    private long scannedNanos;

    public TcpTransport(Target target, Reactors reactors, QueueTable queues, Descriptors descriptors, Clock clock)
            throws NativeException {
        this(target, reactors, queues, descriptors, clock, new LinuxWaiter());
    }

    private TcpTransport(
            Target target, Reactors reactors, QueueTable queues, Descriptors descriptors, Clock clock, Waiter waiter)
            throws NativeException {
        super("nvmeof-tcp", "TCP listener", waiter, clock, target.events());
        this.waiter = waiter;
        this.clock = clock;
        listeners = new TcpListeners(target, reactors, queues, descriptors, this::post, waiter, counters, clock);
    }

    @Override
    public TransportType type() {
        return TransportType.TCP;
    }

    @Override
    public TransportTotals totals() {
        return counters.totals();
    }

    @Override
    protected void onStart() {
        scannedNanos = clock.nanos();
        try {
            ChangeFeed feed = NetlinkFeed.ofAddresses();
            addressChanges = feed;
            waiter.watch(feed.fd(), () -> hinted |= feed.drain());
        } catch (NativeException refused) {
            LOG.log(System.Logger.Level.DEBUG, "Only the periodic scan will find changes of addresses", refused);
        }
    }

    @Override
    protected void onListeners(List<WantedListener> wanted) {
        listeners.apply(wanted);
    }

    @Override
    protected void onStop() {
        listeners.removeAll("the target is stopping");
    }

    @Override
    protected long nanosUntilDue() {
        return Math.min(nanosUntilScan(), listeners.nanosUntilDue());
    }

    private long nanosUntilScan() {
        return Math.max(
                0, (hinted ? SHORTEST_SCAN_INTERVAL : SCAN_INTERVAL).toNanos() - (clock.nanos() - scannedNanos));
    }

    @Override
    protected void reconcile() {
        if (nanosUntilScan() == 0) {
            listeners.scan(hinted);
            hinted = false;
            scannedNanos = clock.nanos();
        }
        listeners.reconcile();
    }

    @Override
    protected TransportStatus readStatus() {
        return new TransportStatus(listeners.status(), List.of(), List.of());
    }

    @Override
    protected boolean hasLeftovers() {
        return listeners.haveLeftovers();
    }

    @Override
    protected boolean tryClose() {
        if (listeners.haveLeftovers()) {
            return false;
        }
        listeners.close();
        if (addressChanges != null) {
            addressChanges.close();
        }
        return true;
    }
}
