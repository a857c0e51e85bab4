package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.RdmaCmH;
import io.nvmeof.bindings.VerbsH;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import io.nvmeof.sys.net.SocketAddresses;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * The active side of the connection manager, step by step, for what the kernel's NVMe host never does. It runs in the
 * guest, takes one command a line from the named pipe that its argument names, and answers each with one line.
 */
public final class CmPeer {
    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup("librdmacm.so.1", Arena.global());
    private static final int RESOLVE_MILLIS = 20_000;

    private final Map<String, NativeFunction> functions = new HashMap<>();
    private long channel;
    private long id;
    private boolean hasQueuePair;

    private CmPeer() {}

    public static void main(String[] arguments) throws IOException, NativeException {
        var peer = new CmPeer();
        // Open for writing too, so that it does not end with each writer.
        try (var pipe = new RandomAccessFile(arguments[0], "rw")) {
            for (String line; (line = pipe.readLine()) != null; ) {
                System.out.println(peer.obey(line.split(" ", -1)));
            }
        }
    }

    private String obey(String[] words) throws NativeException {
        switch (words[0]) {
            case "resolve" -> resolve(words[1], words[2], Integer.parseInt(words[3]));
            case "create-qp" -> createQueuePair();
            case "connect" -> connect(HexFormat.of().parseHex(words[1]));
            case "reject" -> call("rdma_reject", id, 0, 0);
            case "destroy" -> destroy();
            case "event" -> {
                return nextEvent();
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "done";
    }

    private void resolve(String from, String to, int port) throws NativeException {
        if (channel == 0) {
            // Not sooner: it cannot be opened while there is no device.
            channel = function("rdma_create_event_channel", 0, ValueLayout.JAVA_LONG)
                    .callForPointer();
        }
        try (Arena arena = Arena.ofConfined()) {
            long result = arena.allocate(ValueLayout.ADDRESS).address();
            call("rdma_create_id", channel, result, 0, RdmaCmH.RDMA_PS_TCP());
            id = Memory.getLong(result);
            long source = SocketAddresses.allocate(arena, new InetSocketAddress(InetAddress.ofLiteral(from), 0));
            long target = SocketAddresses.allocate(arena, new InetSocketAddress(InetAddress.ofLiteral(to), port));
            call("rdma_resolve_addr", id, source, target, RESOLVE_MILLIS);
            expect("ADDR_RESOLVED");
            call("rdma_resolve_route", id, RESOLVE_MILLIS);
            expect("ROUTE_RESOLVED");
        }
    }

    /** With a queue pair librdmacm confirms the target's answer by itself; without one it leaves that to us. */
    private void createQueuePair() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = arena.allocate(VerbsH.sizeof__ibv_qp_init_attr(), Long.BYTES)
                    .address();
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_send_wr(), 1);
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_recv_wr(), 1);
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_send_sge(), 1);
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_recv_sge(), 1);
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__qp_type(), VerbsH.IBV_QPT_RC());
            call("rdma_create_qp", id, 0, attributes);
            hasQueuePair = true;
        }
    }

    private void connect(byte[] privateData) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long data = arena.allocateFrom(ValueLayout.JAVA_BYTE, privateData).address();
            long parameters = arena.allocate(RdmaCmH.sizeof__rdma_conn_param(), Long.BYTES)
                    .address();
            Memory.putLong(parameters + RdmaCmH.rdma_conn_param__private_data(), data);
            Memory.putByte(parameters + RdmaCmH.rdma_conn_param__private_data_len(), (byte) privateData.length);
            Memory.putByte(parameters + RdmaCmH.rdma_conn_param__responder_resources(), (byte) 16);
            Memory.putInt(parameters + RdmaCmH.rdma_conn_param__qp_num(), (int) (id & 0xfffff) | 0x100000);
            call("rdma_connect", id, parameters);
        }
    }

    private void destroy() throws NativeException {
        if (hasQueuePair) {
            function("rdma_destroy_qp", 1, ValueLayout.JAVA_INT).call(id);
            hasQueuePair = false;
        }
        call("rdma_destroy_id", id);
    }

    private void expect(String type) throws NativeException {
        String event = nextEvent();
        if (!event.startsWith(type)) {
            throw new IllegalStateException(event + " came instead of " + type);
        }
    }

    /** The type, the status, and the first four bytes of the private data. */
    private String nextEvent() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long result = arena.allocate(ValueLayout.ADDRESS).address();
            call("rdma_get_cm_event", channel, result);
            long event = Memory.getLong(result);
            int type = Memory.getInt(event + RdmaCmH.rdma_cm_event__event());
            String name = Memory.getString(
                    function("rdma_event_str", 1, ValueLayout.JAVA_LONG).call(type));
            long data = Memory.getLong(event + RdmaCmH.rdma_cm_event__conn() + RdmaCmH.rdma_conn_param__private_data());
            String line = name.replace("RDMA_CM_EVENT_", "") + " "
                    + Memory.getInt(event + RdmaCmH.rdma_cm_event__status()) + " "
                    + HexFormat.of().formatHex(Memory.getBytes(data, data == 0 ? 0 : 4));
            call("rdma_ack_cm_event", event);
            return line.strip();
        }
    }

    private void call(String name, long... arguments) throws NativeException {
        functions
                .computeIfAbsent(name, _ -> function(name, arguments.length, ValueLayout.JAVA_INT))
                .callForStatus(arguments);
    }

    /** Every argument of these functions is an integer or a pointer, and passes in a register. */
    private static NativeFunction function(String name, int arguments, ValueLayout result) {
        var layouts = Collections.nCopies(arguments, ValueLayout.JAVA_LONG).toArray(MemoryLayout[]::new);
        return NativeFunction.of(name, LIBRARY.findOrThrow(name), FunctionDescriptor.of(result, layouts));
    }
}
