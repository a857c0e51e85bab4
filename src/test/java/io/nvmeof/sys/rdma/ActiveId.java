package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.RdmaCmH;
import io.nvmeof.bindings.VerbsH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import io.nvmeof.sys.net.SocketAddresses;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** The calls that only a host makes, which the product's bindings leave out: an id that connects, with its channel. */
public final class ActiveId implements AutoCloseable {
    /** @param type such as {@code ESTABLISHED} or {@code REJECTED} */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    public record Event(String type, int status, byte[] privateData) {}

    /** Memory that the peer may read and write. */
    public record SharedRegion(Verbs.MemoryRegion local, int remoteKey) {}

    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup("librdmacm.so.1", Arena.global());
    private static final Map<String, NativeFunction> FUNCTIONS = new ConcurrentHashMap<>();
    private static final int RESOLVE_MILLIS = 20_000;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(1);
    private static final int MOST_RETRIES = 7;

    private static final int IBV_ACCESS_REMOTE_READ = 1 << 2;
    private static final int RKEY = VerbsH.ibv_mr__lkey() + Integer.BYTES;
    private static final int RETRY_COUNT = RdmaCmH.rdma_conn_param__rnr_retry_count() - 1;

    private final Arena arena = Arena.ofConfined();
    private final long result = arena.allocate(ValueLayout.ADDRESS).address();
    private final long channel;
    private final long id;

    /** Returns once the route to the target is known. */
    public ActiveId(InetAddress from, InetSocketAddress to) throws NativeException {
        channel =
                function("rdma_create_event_channel", 0, ValueLayout.JAVA_LONG).callForPointer();
        Libc.setNonBlocking(Memory.getInt(channel + RdmaCmH.rdma_event_channel__fd()));
        call("rdma_create_id", channel, result, 0, RdmaCmH.RDMA_PS_TCP());
        id = Memory.getLong(result);
        long source = SocketAddresses.allocate(arena, new InetSocketAddress(from, 0));
        call("rdma_resolve_addr", id, source, SocketAddresses.allocate(arena, to), RESOLVE_MILLIS);
        expect("ADDR_RESOLVED");
        call("rdma_resolve_route", id, RESOLVE_MILLIS);
        expect("ROUTE_RESOLVED");
    }

    public static SharedRegion share(long domain, long address, long bytes) throws NativeException {
        int access = VerbsH.IBV_ACCESS_LOCAL_WRITE() | VerbsH.IBV_ACCESS_REMOTE_WRITE() | IBV_ACCESS_REMOTE_READ;
        long region = function("ibv_reg_mr", 4, ValueLayout.JAVA_LONG).callForPointer(domain, address, bytes, access);
        return new SharedRegion(
                new Verbs.MemoryRegion(region, Memory.getInt(region + VerbsH.ibv_mr__lkey())),
                Memory.getInt(region + RKEY));
    }

    public long id() {
        return id;
    }

    public long context() {
        return Memory.getLong(id + RdmaCmH.rdma_cm_id__verbs());
    }

    /** Like Linux's host, it lets the target try for ever when there is no receive for a response. */
    public Event connect(byte[] privateData, int responderResources) throws NativeException {
        long data = arena.allocateFrom(ValueLayout.JAVA_BYTE, privateData).address();
        long parameters =
                arena.allocate(RdmaCmH.sizeof__rdma_conn_param(), Long.BYTES).address();
        Memory.putLong(parameters + RdmaCmH.rdma_conn_param__private_data(), data);
        Memory.putByte(parameters + RdmaCmH.rdma_conn_param__private_data_len(), (byte) privateData.length);
        Memory.putByte(parameters + RdmaCmH.rdma_conn_param__responder_resources(), (byte) responderResources);
        Memory.putByte(parameters + RETRY_COUNT, (byte) MOST_RETRIES);
        Memory.putByte(parameters + RdmaCmH.rdma_conn_param__rnr_retry_count(), (byte) MOST_RETRIES);
        call("rdma_connect", id, parameters);
        return awaitEvent();
    }

    public Optional<Event> nextEvent() throws NativeException {
        if (function("rdma_get_cm_event", 2, ValueLayout.JAVA_INT).call(channel, result) != 0) {
            if (NativeFunction.errno() == Errno.EAGAIN) {
                return Optional.empty();
            }
            throw Errno.failure("rdma_get_cm_event", NativeFunction.errno());
        }
        long event = Memory.getLong(result);
        long name = function("rdma_event_str", 1, ValueLayout.JAVA_LONG)
                .call(Memory.getInt(event + RdmaCmH.rdma_cm_event__event()));
        long parameters = event + RdmaCmH.rdma_cm_event__conn();
        long data = Memory.getLong(parameters + RdmaCmH.rdma_conn_param__private_data());
        int length = Byte.toUnsignedInt(Memory.getByte(parameters + RdmaCmH.rdma_conn_param__private_data_len()));
        var copy = new Event(
                Memory.getString(name).replace("RDMA_CM_EVENT_", ""),
                Memory.getInt(event + RdmaCmH.rdma_cm_event__status()),
                Memory.getBytes(data, data == 0 ? 0 : length));
        call("rdma_ack_cm_event", event);
        return Optional.of(copy);
    }

    /** The kernel ends every step with an event, if only a time-out. */
    private Event awaitEvent() throws NativeException {
        Optional<Event> event = nextEvent();
        while (event.isEmpty()) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            event = nextEvent();
        }
        return event.get();
    }

    private void expect(String type) throws NativeException {
        Event event = awaitEvent();
        if (!event.type().equals(type)) {
            throw new IllegalStateException(event.type() + " came instead of " + type);
        }
    }

    /** Does nothing if there is no connection. */
    public void disconnect() {
        function("rdma_disconnect", 1, ValueLayout.JAVA_INT).call(id);
    }

    @Override
    public void close() {
        function("rdma_destroy_id", 1, ValueLayout.JAVA_INT).call(id);
        function("rdma_destroy_event_channel", 1, ValueLayout.JAVA_INT).call(channel);
        arena.close();
    }

    private static void call(String name, long... arguments) throws NativeException {
        function(name, arguments.length, ValueLayout.JAVA_INT).callForStatus(arguments);
    }

    /** Every argument of these functions is an integer or a pointer, and passes in a register. */
    private static NativeFunction function(String name, int arguments, ValueLayout returns) {
        return FUNCTIONS.computeIfAbsent(name, _ -> {
            var layouts = Collections.nCopies(arguments, ValueLayout.JAVA_LONG).toArray(MemoryLayout[]::new);
            return NativeFunction.of(name, LIBRARY.findOrThrow(name), FunctionDescriptor.of(returns, layouts));
        });
    }
}
