package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.DevicesH;
import io.nvmeof.bindings.RdmaCmH;
import io.nvmeof.bindings.VerbsH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import io.nvmeof.sys.net.SocketAddresses;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** librdmacm. */
public final class RdmaCm implements ConnectionManager {
    /** The kernel's default {@code net.rdma_ucm.max_backlog}. It rejects requests past it, so take it all. */
    private static final int BACKLOG = 1024;

    private static final NativeFunction CREATE_CHANNEL = NativeFunction.of(
            "rdma_create_event_channel",
            RdmaCmH.rdma_create_event_channel$address(),
            RdmaCmH.rdma_create_event_channel$descriptor());
    private static final NativeFunction DESTROY_CHANNEL = NativeFunction.of(
            "rdma_destroy_event_channel",
            RdmaCmH.rdma_destroy_event_channel$address(),
            RdmaCmH.rdma_destroy_event_channel$descriptor());
    private static final NativeFunction GET_EVENT = NativeFunction.of(
            "rdma_get_cm_event", RdmaCmH.rdma_get_cm_event$address(), RdmaCmH.rdma_get_cm_event$descriptor());
    private static final NativeFunction ACK_EVENT = NativeFunction.of(
            "rdma_ack_cm_event", RdmaCmH.rdma_ack_cm_event$address(), RdmaCmH.rdma_ack_cm_event$descriptor());
    private static final NativeFunction CREATE_ID =
            NativeFunction.of("rdma_create_id", RdmaCmH.rdma_create_id$address(), RdmaCmH.rdma_create_id$descriptor());
    private static final NativeFunction DESTROY_ID = NativeFunction.of(
            "rdma_destroy_id", RdmaCmH.rdma_destroy_id$address(), RdmaCmH.rdma_destroy_id$descriptor());
    private static final NativeFunction SET_OPTION = NativeFunction.of(
            "rdma_set_option", RdmaCmH.rdma_set_option$address(), RdmaCmH.rdma_set_option$descriptor());
    private static final NativeFunction BIND =
            NativeFunction.of("rdma_bind_addr", RdmaCmH.rdma_bind_addr$address(), RdmaCmH.rdma_bind_addr$descriptor());
    private static final NativeFunction LISTEN =
            NativeFunction.of("rdma_listen", RdmaCmH.rdma_listen$address(), RdmaCmH.rdma_listen$descriptor());
    private static final NativeFunction ACCEPT =
            NativeFunction.of("rdma_accept", RdmaCmH.rdma_accept$address(), RdmaCmH.rdma_accept$descriptor());
    private static final NativeFunction REJECT =
            NativeFunction.of("rdma_reject", RdmaCmH.rdma_reject$address(), RdmaCmH.rdma_reject$descriptor());
    private static final NativeFunction NOTIFY =
            NativeFunction.of("rdma_notify", RdmaCmH.rdma_notify$address(), RdmaCmH.rdma_notify$descriptor());
    private static final NativeFunction DISCONNECT = NativeFunction.of(
            "rdma_disconnect", RdmaCmH.rdma_disconnect$address(), RdmaCmH.rdma_disconnect$descriptor());

    private static final Map<Integer, CmEventType> EVENT_TYPES = Map.of(
            RdmaCmH.RDMA_CM_EVENT_CONNECT_REQUEST(), CmEventType.CONNECT_REQUEST,
            RdmaCmH.RDMA_CM_EVENT_CONNECT_ERROR(), CmEventType.CONNECT_ERROR,
            RdmaCmH.RDMA_CM_EVENT_UNREACHABLE(), CmEventType.UNREACHABLE,
            RdmaCmH.RDMA_CM_EVENT_REJECTED(), CmEventType.REJECTED,
            RdmaCmH.RDMA_CM_EVENT_ESTABLISHED(), CmEventType.ESTABLISHED,
            RdmaCmH.RDMA_CM_EVENT_DISCONNECTED(), CmEventType.DISCONNECTED,
            RdmaCmH.RDMA_CM_EVENT_DEVICE_REMOVAL(), CmEventType.DEVICE_REMOVAL,
            RdmaCmH.RDMA_CM_EVENT_ADDR_CHANGE(), CmEventType.ADDR_CHANGE,
            RdmaCmH.RDMA_CM_EVENT_TIMEWAIT_EXIT(), CmEventType.TIMEWAIT_EXIT);

    private long channel;

    @Override
    public int openChannel() throws NativeException {
        channel = CREATE_CHANNEL.callForPointer();
        int fd = Memory.getInt(channel + RdmaCmH.rdma_event_channel__fd());
        try {
            Libc.setNonBlocking(fd);
        } catch (NativeException e) {
            closeChannel();
            throw e;
        }
        return fd;
    }

    @Override
    public void closeChannel() {
        DESTROY_CHANNEL.call(channel);
        channel = 0;
    }

    @Override
    public @Nullable CmEvent nextEvent() throws NativeException {
        long event;
        try (Arena arena = Arena.ofConfined()) {
            long result = arena.allocate(ValueLayout.ADDRESS).address();
            if (GET_EVENT.call(channel, result) != 0) {
                int errno = NativeFunction.errno();
                if (errno == Errno.EAGAIN || errno == Errno.EINTR) {
                    return null;
                }
                throw Errno.failure("rdma_get_cm_event", errno);
            }
            event = Memory.getLong(result);
        }
        try {
            return copy(event);
        } finally {
            // Destroying an id blocks until its events are acknowledged, and a request counts against its listener.
            ACK_EVENT.call(event);
        }
    }

    private CmEvent copy(long event) {
        CmEventType type =
                EVENT_TYPES.getOrDefault(Memory.getInt(event + RdmaCmH.rdma_cm_event__event()), CmEventType.OTHER);
        long id = Memory.getLong(event + RdmaCmH.rdma_cm_event__id());
        int status = Memory.getInt(event + RdmaCmH.rdma_cm_event__status());
        return new CmEvent(type, id, status, type == CmEventType.CONNECT_REQUEST ? copyRequest(event, id) : null);
    }

    /** A datagram request's parameters begin with the same two fields as a connection's. */
    private CmEvent.Request copyRequest(long event, long id) {
        long parameters = event + RdmaCmH.rdma_cm_event__conn();
        long data = Memory.getLong(parameters + RdmaCmH.rdma_conn_param__private_data());
        int length = Byte.toUnsignedInt(Memory.getByte(parameters + RdmaCmH.rdma_conn_param__private_data_len()));
        return new CmEvent.Request(
                Memory.getLong(event + RdmaCmH.rdma_cm_event__listen_id()),
                context(id),
                SocketAddresses.read(id + RdmaCmH.rdma_cm_id__src_addr()),
                SocketAddresses.read(id + RdmaCmH.rdma_cm_id__dst_addr()),
                ByteBuffer.wrap(Memory.getBytes(data, data == 0 ? 0 : length)).order(ByteOrder.LITTLE_ENDIAN),
                Byte.toUnsignedInt(Memory.getByte(parameters + RdmaCmH.rdma_conn_param__initiator_depth())));
    }

    @Override
    public long bind(Service service, InetSocketAddress address) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long result = arena.allocate(ValueLayout.ADDRESS).address();
            int portSpace = service == Service.CONNECTED ? RdmaCmH.RDMA_PS_TCP() : RdmaCmH.RDMA_PS_UDP();
            CREATE_ID.callChecked(channel, result, 0, portSpace);
            long id = Memory.getLong(result);
            try {
                // Lets 0.0.0.0 and :: share a port.
                long yes = arena.allocateFrom(ValueLayout.JAVA_INT, 1).address();
                SET_OPTION.callChecked(
                        id, RdmaCmH.RDMA_OPTION_ID(), RdmaCmH.RDMA_OPTION_ID_AFONLY(), yes, Integer.BYTES);
                BIND.callChecked(id, SocketAddresses.allocate(arena, address));
                return id;
            } catch (NativeException e) {
                destroyId(id);
                throw e;
            }
        }
    }

    @Override
    public long context(long id) {
        return Memory.getLong(id + RdmaCmH.rdma_cm_id__verbs());
    }

    @Override
    public int port(long id) {
        return Byte.toUnsignedInt(Memory.getByte(id + RdmaCmH.rdma_cm_id__port_num()));
    }

    @Override
    public void listen(long id, @Nullable Integer trafficClass) throws NativeException {
        if (trafficClass != null) {
            try (Arena arena = Arena.ofConfined()) {
                long value = arena.allocateFrom(ValueLayout.JAVA_BYTE, trafficClass.byteValue())
                        .address();
                SET_OPTION.callChecked(id, RdmaCmH.RDMA_OPTION_ID(), RdmaCmH.RDMA_OPTION_ID_TOS(), value, Byte.BYTES);
            }
        }
        LISTEN.callChecked(id, BACKLOG);
    }

    @Override
    public void accept(
            long id, ByteBuffer privateData, int initiatorDepth, int rnrRetryCount, @Nullable Integer trafficClass)
            throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment data = arena.allocate(privateData.remaining()).copyFrom(MemorySegment.ofBuffer(privateData));
            long parameters = arena.allocate(RdmaCmH.sizeof__rdma_conn_param(), Long.BYTES)
                    .address();
            Memory.putLong(parameters + RdmaCmH.rdma_conn_param__private_data(), data.address());
            Memory.putByte(parameters + RdmaCmH.rdma_conn_param__private_data_len(), (byte) data.byteSize());
            Memory.putByte(parameters + RdmaCmH.rdma_conn_param__initiator_depth(), (byte) initiatorDepth);
            Memory.putByte(parameters + RdmaCmH.rdma_conn_param__rnr_retry_count(), (byte) rnrRetryCount);
            if (trafficClass == null) {
                // It passes on what ibv_modify_qp returns, which can be the error number itself.
                ACCEPT.callForStatus(id, parameters);
            } else {
                acceptInClass(id, parameters, initiatorDepth, trafficClass);
            }
        }
    }

    /**
     * The kernel takes the path from the host's request, whatever the id's options say, and a queue pair's class is
     * fixed once it is ready. So we make it ready ourselves. librdmacm leaves that to the caller if the id has no queue
     * pair and the parameters name one.
     */
    private static void acceptInClass(long id, long parameters, int initiatorDepth, int trafficClass)
            throws NativeException {
        long field = id + RdmaCmH.rdma_cm_id__qp();
        long queuePair = Memory.getLong(field);
        QueuePairStates.makeReady(id, queuePair, initiatorDepth, trafficClass);
        Memory.putInt(
                parameters + RdmaCmH.rdma_conn_param__qp_num(), Memory.getInt(queuePair + VerbsH.ibv_qp__qp_num()));
        Memory.putLong(field, 0);
        try {
            ACCEPT.callForStatus(id, parameters);
        } finally {
            Memory.putLong(field, queuePair);
        }
    }

    @Override
    public void reject(long id, byte[] privateData) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            REJECT.callChecked(
                    id, arena.allocateFrom(ValueLayout.JAVA_BYTE, privateData).address(), privateData.length);
        }
    }

    @Override
    public void notifyEstablished(long id) {
        NOTIFY.call(id, DevicesH.IBV_EVENT_COMM_EST());
    }

    @Override
    public void disconnect(long id) {
        DISCONNECT.call(id);
    }

    @Override
    public void destroyId(long id) {
        DESTROY_ID.call(id);
    }
}
