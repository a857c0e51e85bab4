package io.nvmeof.fabric;

import static io.nvmeof.fabric.SimulatedKernel.check;

import io.nvmeof.fabric.SimulatedKernel.CmId;
import io.nvmeof.lab.Service;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.sys.rdma.CmEventType;
import io.nvmeof.sys.rdma.ConnectionManager;
import io.nvmeof.sys.rdma.DeviceDescription;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** librdmacm over the simulated kernel. It fails the test at the first call that breaks a rule. */
final class SimulatedCm implements ConnectionManager {
    static final int FD = 1;

    private static final InetSocketAddress HOST = new InetSocketAddress(InetAddress.ofLiteral("192.0.2.200"), 50_000);

    /** What the fabric's counters of hosts that gave up should say. */
    final Map<String, Long> departures = new HashMap<>();

    boolean isOpen;

    private final SimulatedKernel kernel;

    SimulatedCm(SimulatedKernel kernel) {
        this.kernel = kernel;
    }

    @Override
    public int openChannel() throws NativeException {
        check(!isOpen, "a second channel is opened");
        kernel.failIfSabotaged("rdma_create_event_channel", null);
        if (kernel.devices.isEmpty()) {
            throw new NativeException("no device", Errno.ENODEV);
        }
        isOpen = true;
        return FD;
    }

    @Override
    public void closeChannel() {
        check(kernel.ids.isEmpty(), "the channel is closed with ids left");
        isOpen = false;
    }

    @Override
    public CmEvent nextEvent() {
        check(isOpen, "the channel is read while closed");
        kernel.meanwhile.run();
        SimulatedKernel.Pending pending = kernel.cmEvents.poll();
        if (pending == null) {
            return null;
        }
        CmId id = pending.id();
        if (pending.type() == CmEventType.CONNECT_REQUEST) {
            return id.removed ? discard(id) : deliverRequest(id);
        }
        if (!id.closing && pending.type() == CmEventType.REJECTED) {
            departed(Map.of(4, "timeout", 28, "consumer_reject").getOrDefault(pending.status(), "other_reject"));
        } else if (!id.closing && pending.type() == CmEventType.UNREACHABLE) {
            departed("unreachable");
        }
        return new CmEvent(pending.type(), id.address, pending.status(), null);
    }

    private CmEvent discard(CmId request) {
        kernel.ids.remove(request);
        return nextEvent();
    }

    private CmEvent deliverRequest(CmId id) {
        id.read = true;
        id.address = kernel.allocate();
        var request = new CmEvent.Request(
                id.listener.address, contextOf(id.device), id.local, HOST, ByteBuffer.allocate(32), 16);
        return new CmEvent(CmEventType.CONNECT_REQUEST, id.address, 0, request);
    }

    void departed(String how) {
        departures.merge(how, 1L, Long::sum);
    }

    @Override
    public long bind(Service service, InetSocketAddress address) throws NativeException {
        check(isOpen, "an id is made with no channel");
        kernel.meanwhile.run();
        kernel.failIfSabotaged("rdma_bind_addr", null);
        var id = new CmId();
        id.service = service;
        id.local = address;
        if (!id.isWildcard() && !address.getAddress().isLoopbackAddress()) {
            SimulatedKernel.Nic nic = kernel.addresses.get(address.getAddress());
            if (nic == null || isOutOfScope(address.getAddress(), nic)) {
                throw new NativeException("no such address", Errno.EADDRNOTAVAIL);
            }
            if (nic.device == null) {
                throw new NativeException("no device", Errno.ENODEV);
            }
            id.device = nic.device;
            id.boundInterface = nic.index;
            id.port = nic.port;
            kernel.open(nic.device);
        }
        if (address.getPort() != 0 && isTaken(service, address)) {
            throw new NativeException("in use", Errno.EADDRINUSE);
        }
        id.address = kernel.allocate();
        kernel.ids.add(id);
        return id.address;
    }

    private static boolean isOutOfScope(InetAddress address, SimulatedKernel.Nic nic) {
        return address instanceof Inet6Address ipv6 && ipv6.isLinkLocalAddress() && ipv6.getScopeId() != nic.index;
    }

    private boolean isTaken(Service service, InetSocketAddress address) {
        return kernel.portsOfOthers.contains(address.getPort())
                || kernel.ids.stream()
                        .anyMatch(other -> other.listener == null
                                && !other.removed
                                && other.service == service
                                && other.local.getPort() == address.getPort()
                                && SimulatedKernel.overlap(other.local.getAddress(), address.getAddress()));
    }

    @Override
    public long context(long id) {
        SimulatedKernel.Device device = kernel.id(id).device;
        return device == null ? 0 : contextOf(device);
    }

    private long contextOf(SimulatedKernel.Device device) {
        return device.nic.lacksGuid ? 0 : kernel.open(device);
    }

    @Override
    public int port(long id) {
        return kernel.id(id).port;
    }

    @Override
    public void listen(long address, Integer trafficClass) throws NativeException {
        CmId id = enter(address);
        failIfRemoved(id);
        kernel.failIfSabotaged("rdma_listen", null);
        id.listening = true;
        id.trafficClass = trafficClass;
    }

    @Override
    public void accept(
            long address, ByteBuffer privateData, int initiatorDepth, int rnrRetryCount, Integer trafficClass)
            throws NativeException {
        CmId id = enter(address);
        check(!id.accepted && !id.rejected, "a request is answered twice");
        check(id.service == Service.DATAGRAM || id.queue != null, "a request is accepted with no queue pair");
        failIfRemoved(id);
        failIfHostLeft(id);
        kernel.failIfSabotaged("rdma_accept", id);
        id.accepted = true;
        if (trafficClass != null) {
            check(
                    id.queue != null && id.device.nic.protocol == DeviceDescription.Protocol.ROCE,
                    "a class is set on what is no RoCE queue pair");
            id.trafficClass = trafficClass;
        }
        id.doomed = !id.device.works();
    }

    void failIfHostLeft(CmId id) throws NativeException {
        if (id.hostLeft) {
            if (id.service == Service.CONNECTED) {
                departed("abandoned");
            }
            boolean iwarp = id.device.nic.protocol == DeviceDescription.Protocol.IWARP;
            throw new NativeException("the host has left", iwarp ? Errno.ECONNRESET : Errno.EINVAL);
        }
    }

    @Override
    public void reject(long address, byte[] privateData) throws NativeException {
        CmId id = kernel.id(address);
        check(!id.accepted && !id.rejected, "a request is answered twice");
        id.rejected = true;
        boolean unfit = !id.device.works() || !id.device.attached || id.device.shaken;
        boolean probeOnIwarp =
                id.service == Service.DATAGRAM && id.device.nic.protocol == DeviceDescription.Protocol.IWARP;
        check(unfit || probeOnIwarp || id.malformed || id.hostLeft || id.sabotaged, "a good request is rejected");
        if (id.service == Service.CONNECTED && !unfit) {
            var status = id.malformed ? SimulatedDataPath.MALFORMED : RdmaRejectStatus.NO_RESOURCES;
            check(Arrays.equals(privateData, status.privateData()), "a reject carries the wrong status");
        }
        failIfRemoved(id);
        if (id.hostLeft) {
            throw new NativeException("the host has left", Errno.EINVAL);
        }
    }

    @Override
    public void notifyEstablished(long address) {
        CmId id = enter(address);
        id.notified = true;
        if (!id.established && !id.hostLeft && !id.removed) {
            id.established = true;
            kernel.tell(id, CmEventType.ESTABLISHED, 0);
        }
    }

    @Override
    public void disconnect(long address) {
        CmId id = kernel.id(address);
        check(id.accepted && id.queue != null, "an id is disconnected that has no connection");
        check(id.stopped, "a host is told to leave before its writes are fenced");
        id.disconnected = true;
    }

    @Override
    public void destroyId(long address) {
        CmId id = enter(address);
        check(id.queue == null, "an id is destroyed before its queue pair");
        check(id.listener == null || id.accepted || id.rejected, "a request gets no answer");
        kernel.ids.removeIf(other -> other == id || (other.listener == id && !other.read));
        kernel.cmEvents.removeIf(pending -> !kernel.ids.contains(pending.id()));
        kernel.free(address);
    }

    private CmId enter(long address) {
        kernel.meanwhile.run();
        return kernel.id(address);
    }

    static void failIfRemoved(CmId id) throws NativeException {
        if (id.removed) {
            throw new NativeException("the device is gone", Errno.ENXIO);
        }
    }
}
