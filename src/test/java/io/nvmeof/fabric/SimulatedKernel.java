package io.nvmeof.fabric;

import io.nvmeof.rdma.DataPath;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.AsyncEvent;
import io.nvmeof.sys.rdma.CmEventType;
import io.nvmeof.sys.rdma.ConnectionManager.Service;
import io.nvmeof.sys.rdma.DeviceDescription.Protocol;
import io.nvmeof.sys.rdma.UnopenedDevice;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The devices, addresses and ids of a simulated machine, and what can happen to them. It follows what Linux 6.12 does,
 * and adds what real adapters do: a listener that goes deaf, and a context that is cut off.
 */
final class SimulatedKernel {
    /** How user space hears of a removal. */
    enum Removal {
        /** DEVICE_REMOVAL comes at once. */
        CM_FIRST,
        /** The verbs node goes first, and the rest waits until we close the device. */
        VERBS_FIRST,
        /** As mlx5 does: a fatal event, after which the context answers only with errors. */
        DISASSOCIATE
    }

    /** A network interface, which can carry one RDMA device after another. */
    static final class Nic {
        final String name;
        final Protocol protocol;
        int index;
        Device device;
        /** The port of its device that its addresses lead to. */
        int port = 1;
        /** Null unless its device has two ports. */
        Boolean secondLinkUp;

        boolean lacksGuid;

        Nic(String name, Protocol protocol, int index) {
            this.name = name;
            this.protocol = protocol;
            this.index = index;
        }
    }

    static final class Device {
        final Nic nic;
        final int asyncFd;
        final Deque<AsyncEvent> asyncEvents = new ArrayDeque<>();
        long context;
        boolean held;
        boolean linkUp = true;
        boolean fatal;
        boolean cutOff;
        boolean attached;
        /** Those that are being freed too. */
        int shares;

        DataPath.Faults faults;
        /** Its shared queues were lost, which excuses the loss of any connection until the fabric has settled. */
        boolean shaken;

        Device(Nic nic, int asyncFd) {
            this.nic = nic;
            this.asyncFd = asyncFd;
        }

        boolean isListed() {
            return nic.device == this;
        }

        boolean works() {
            return isListed() && !fatal;
        }
    }

    static final class CmId {
        long address;
        Service service;
        InetSocketAddress local;
        Device device;
        /** The kernel has taken it back with its device. */
        boolean removed;

        int boundInterface;
        int port;
        Integer trafficClass;
        boolean listening;
        boolean deaf;

        /** For a request, the id that took it. */
        CmId listener;

        boolean read;
        boolean malformed;
        boolean hostLeft;
        /** A call for it was made to fail. */
        boolean sabotaged;

        boolean accepted;
        boolean rejected;
        boolean established;
        boolean notified;
        boolean closing;
        boolean stopped;
        boolean disconnected;
        /** Something happened that must end the connection. */
        boolean doomed;

        SimulatedDataPath.Queue queue;

        boolean isWildcard() {
            return local.getAddress().isAnyLocalAddress();
        }
    }

    record Pending(CmEventType type, CmId id, int status) {}

    final List<Nic> nics = List.of(
            new Nic("roce0", Protocol.ROCE, 1),
            new Nic("roce1", Protocol.ROCE, 2),
            new Nic("iwarp0", Protocol.IWARP, 3));
    final Map<InetAddress, Nic> addresses = new LinkedHashMap<>();
    /** Listed, or still open. */
    final List<Device> devices = new ArrayList<>();

    final List<UnopenedDevice> unopened = new ArrayList<>();
    final List<CmId> ids = new ArrayList<>();
    final Deque<Pending> cmEvents = new ArrayDeque<>();
    final Set<Integer> portsOfOthers = new HashSet<>();
    boolean hintWaiting;
    long nanos = Long.MAX_VALUE - Duration.ofSeconds(3).toNanos();

    /** Runs inside every call, because the kernel does not stand still between two calls of ours. */
    Runnable meanwhile = () -> {};
    /** Whether a change of configuration, or the end, allows a connection to be closed. */
    Predicate<CmId> isUnwanted = _ -> false;
    /** Whether the call at hand fails for want of a resource. */
    BooleanSupplier sabotage = () -> false;

    private final BitSet usedAddresses = new BitSet();
    private int lastNumber = 100;

    /** Gives out the lowest free address, as an allocator might, so that state kept under a freed one is found out. */
    long allocate() {
        int free = usedAddresses.nextClearBit(1);
        usedAddresses.set(free);
        return free;
    }

    void free(long address) {
        usedAddresses.clear((int) address);
    }

    long open(Device device) {
        if (device.context == 0) {
            device.context = allocate();
        }
        return device.context;
    }

    Device heldDevice(long context) {
        return devices.stream()
                .filter(device -> device.held && device.context == context)
                .findFirst()
                .orElseThrow(() -> new AssertionError("a context is used that is not held"));
    }

    CmId id(long address) {
        return ids.stream()
                .filter(id -> id.address == address && address != 0)
                .findFirst()
                .orElseThrow(() -> new AssertionError("an id is used after it was freed"));
    }

    List<CmId> connections() {
        return ids.stream()
                .filter(id -> id.accepted && id.service == Service.CONNECTED)
                .toList();
    }

    void addDevice(Nic nic) {
        if (nic.device == null) {
            nic.device = new Device(nic, ++lastNumber);
            devices.add(nic.device);
            hintWaiting = true;
        }
    }

    void removeDevice(Nic nic, Removal how) {
        Device device = nic.device;
        if (device == null) {
            return;
        }
        if (how == Removal.DISASSOCIATE) {
            failDevice(nic);
            device.cutOff = true;
        }
        nic.device = null;
        hintWaiting = true;
        doomConnectionsOn(device);
        if (how != Removal.VERBS_FIRST || !device.held) {
            takeIdsBack(device);
        }
    }

    void takeIdsBack(Device device) {
        for (CmId id : ids) {
            if (id.device == device && !id.removed) {
                id.removed = true;
                tell(id, CmEventType.DEVICE_REMOVAL, 0);
            }
        }
    }

    /** The device stays listed. Only a context that is open hears of it. */
    void failDevice(Nic nic) {
        if (nic.device != null && nic.device.held && !nic.device.fatal) {
            nic.device.fatal = true;
            doomConnectionsOn(nic.device);
            raise(nic.device, AsyncEvent.Kind.DEVICE_FATAL, 0);
        }
    }

    void overflowCompletionQueue(Nic nic) {
        if (nic.device != null && nic.device.attached) {
            nic.device.shaken = true;
            doomConnectionsOn(nic.device);
            raise(nic.device, AsyncEvent.Kind.SHARED_QUEUE_ERROR, 0);
        }
    }

    /** A reactor finds that it cannot go on with the device. */
    void failPoll(Nic nic) {
        if (nic.device != null && nic.device.attached) {
            nic.device.shaken = true;
            doomConnectionsOn(nic.device);
            nic.device.faults.report("a poll of its completions failed with -2");
        }
    }

    private void doomConnectionsOn(Device device) {
        connections().stream().filter(id -> id.device == device).forEach(id -> id.doomed = true);
    }

    void flipLink(Nic nic) {
        if (nic.device != null) {
            nic.device.linkUp = !nic.device.linkUp;
            raise(nic.device, AsyncEvent.Kind.PORT_CHANGE, 0);
        }
    }

    void raise(Device device, AsyncEvent.Kind kind, long queuePair) {
        if (device.context != 0) {
            device.asyncEvents.add(new AsyncEvent(kind, queuePair, "simulated event"));
        }
    }

    /** Adds, moves or (with no interface) removes an address. No id hears of it. */
    void placeAddress(InetAddress address, Nic nic) {
        addresses.compute(address, (_, _) -> nic);
        hintWaiting = true;
    }

    /** As when a VLAN interface is made again: the same device and addresses, under a new index. */
    void remakeInterface(Nic nic) {
        nic.index = ++lastNumber;
        hintWaiting = true;
    }

    void failOverBond(Nic nic) {
        for (CmId id : ids) {
            if (id.device != null && id.device == nic.device && !id.removed) {
                id.deaf = true;
                id.doomed |= id.accepted;
                tell(id, CmEventType.ADDR_CHANGE, 0);
            }
        }
    }

    /** The kernel drops a request's events until it is accepted. */
    void tell(CmId id, CmEventType type, int status) {
        if (id.listener == null || id.accepted) {
            cmEvents.add(new Pending(type, id, status));
        }
    }

    /** Returns null if nothing hears the request. */
    CmId request(Service service, InetAddress address, int port) {
        Nic nic = addresses.get(address);
        if (nic == null || nic.device == null || !nic.device.works()) {
            return null;
        }
        for (CmId listener : ids) {
            if (listener.listening && listener.service == service && hears(listener, address, port, nic)) {
                var request = new CmId();
                request.listener = listener;
                request.service = service;
                request.local = new InetSocketAddress(address, port);
                request.device = nic.device;
                request.trafficClass = nic.protocol == Protocol.IWARP ? listener.trafficClass : null;
                ids.add(request);
                cmEvents.add(new Pending(CmEventType.CONNECT_REQUEST, request, 0));
                return request;
            }
        }
        return null;
    }

    private static boolean hears(CmId listener, InetAddress address, int port, Nic nic) {
        if (listener.local.getPort() != port || !overlap(listener.local.getAddress(), address)) {
            return false;
        }
        return listener.isWildcard()
                || (!listener.deaf && listener.device == nic.device && listener.boundInterface == nic.index);
    }

    static boolean overlap(InetAddress first, InetAddress second) {
        return first.getClass() == second.getClass()
                && (first.isAnyLocalAddress() || second.isAnyLocalAddress() || first.equals(second));
    }

    void failIfSabotaged(String call, CmId id) throws NativeException {
        if (sabotage.getAsBoolean()) {
            if (id != null) {
                id.sabotaged = true;
            }
            throw new NativeException(call + " failed", Errno.ENOMEM);
        }
    }

    static void check(boolean holds, String violation) {
        if (!holds) {
            throw new AssertionError(violation);
        }
    }
}
