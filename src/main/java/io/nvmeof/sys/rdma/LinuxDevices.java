package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.DevicesH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import io.nvmeof.sys.net.ChangeFeed;
import io.nvmeof.sys.net.LocalAddress;
import io.nvmeof.sys.net.NetlinkFeed;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The real devices, through librdmacm, libibverbs, netlink and sysfs. */
public final class LinuxDevices implements DeviceSource {
    private static final System.Logger LOG = System.getLogger(LinuxDevices.class.getName());

    private static final NativeFunction GET_ASYNC_EVENT = NativeFunction.of(
            "ibv_get_async_event", DevicesH.ibv_get_async_event$address(), DevicesH.ibv_get_async_event$descriptor());
    private static final NativeFunction ACK_ASYNC_EVENT = NativeFunction.of(
            "ibv_ack_async_event", DevicesH.ibv_ack_async_event$address(), DevicesH.ibv_ack_async_event$descriptor());
    private static final NativeFunction EVENT_WORDS = NativeFunction.of(
            "ibv_event_type_str", DevicesH.ibv_event_type_str$address(), DevicesH.ibv_event_type_str$descriptor());

    private static final Map<Integer, AsyncEvent.Kind> EVENT_KINDS = Map.of(
            DevicesH.IBV_EVENT_COMM_EST(), AsyncEvent.Kind.COMMUNICATION_ESTABLISHED,
            DevicesH.IBV_EVENT_QP_FATAL(), AsyncEvent.Kind.QUEUE_PAIR_ERROR,
            DevicesH.IBV_EVENT_QP_REQ_ERR(), AsyncEvent.Kind.QUEUE_PAIR_ERROR,
            DevicesH.IBV_EVENT_QP_ACCESS_ERR(), AsyncEvent.Kind.QUEUE_PAIR_ERROR,
            DevicesH.IBV_EVENT_CQ_ERR(), AsyncEvent.Kind.SHARED_QUEUE_ERROR,
            DevicesH.IBV_EVENT_SRQ_ERR(), AsyncEvent.Kind.SHARED_QUEUE_ERROR,
            DevicesH.IBV_EVENT_PORT_ACTIVE(), AsyncEvent.Kind.PORT_CHANGE,
            DevicesH.IBV_EVENT_PORT_ERR(), AsyncEvent.Kind.PORT_CHANGE,
            DevicesH.IBV_EVENT_GID_CHANGE(), AsyncEvent.Kind.PORT_CHANGE,
            DevicesH.IBV_EVENT_DEVICE_FATAL(), AsyncEvent.Kind.DEVICE_FATAL);

    private final DeviceContexts contexts = new DeviceContexts();
    private final Map<Long, DeviceDescription> described = new HashMap<>();
    private List<LocalAddress> describedWith = List.of();

    @Override
    public List<ChangeFeed> openFeeds() {
        List<ChangeFeed> feeds = new ArrayList<>();
        try {
            feeds.add(NetlinkFeed.ofAddresses());
            feeds.add(NetlinkFeed.ofDevices());
        } catch (NativeException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Netlink is not available ({0}), so only the periodic scan will find changes of RDMA devices",
                    e.getMessage());
        }
        return feeds;
    }

    @Override
    public Scan scan(boolean hinted) throws NativeException {
        List<LocalAddress> addresses = LocalAddress.all();
        // A port query can go to the firmware, and on an interface of unknown speed it writes to the kernel's log.
        if (hinted || !addresses.equals(describedWith)) {
            described.clear();
            describedWith = addresses;
        }
        List<DeviceDescription> devices = new ArrayList<>();
        DeviceContexts.Listing listing = contexts.list();
        for (long context : listing.contexts()) {
            DeviceDescription device = described.get(context);
            if (device == null || device.ports().isEmpty()) {
                device = DeviceQueries.describe(context, addresses, RdmaSysfs.SYSTEM);
                Libc.setNonBlocking(device.asyncFd());
                described.put(context, device);
            }
            devices.add(device);
        }
        return new Scan(devices, listing.unopened(), addresses);
    }

    @Override
    public void release(long context) {
        described.remove(context);
        contexts.release(context);
    }

    @Override
    public boolean isVisible(String name, String guid) {
        return RdmaSysfs.SYSTEM.offers(name, guid);
    }

    @Override
    public @Nullable AsyncEvent nextAsyncEvent(long context) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long event = arena.allocate(DevicesH.sizeof__ibv_async_event(), Long.BYTES)
                    .address();
            if (GET_ASYNC_EVENT.call(context, event) != 0) {
                int errno = NativeFunction.errno();
                if (errno == Errno.EAGAIN || errno == Errno.EINTR) {
                    return null;
                }
                throw Errno.failure("ibv_get_async_event", errno);
            }
            int type = Memory.getInt(event + DevicesH.ibv_async_event__event_type());
            long element = Memory.getLong(event + DevicesH.ibv_async_event__element());
            // Destroying a queue blocks until its events are acknowledged.
            ACK_ASYNC_EVENT.call(event);
            AsyncEvent.Kind kind = EVENT_KINDS.getOrDefault(type, AsyncEvent.Kind.OTHER);
            boolean ofQueuePair =
                    kind == AsyncEvent.Kind.COMMUNICATION_ESTABLISHED || kind == AsyncEvent.Kind.QUEUE_PAIR_ERROR;
            return new AsyncEvent(kind, ofQueuePair ? element : 0, Memory.getString(EVENT_WORDS.call(type)));
        }
    }
}
