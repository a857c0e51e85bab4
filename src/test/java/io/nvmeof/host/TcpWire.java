package io.nvmeof.host;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.Struct;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A test host's queue over TCP. It takes capsules as they are written for RDMA, and moves the data that a keyed SGL names. */
public final class TcpWire implements Wire {
    private static final int SGL_ADDRESS = 24;
    private static final int SGL_LENGTH = 32;
    private static final int SGL_TYPE = 39;
    private static final int MAPPED_BYTES = MEMORY_BYTES + Completion.BYTES;

    private final PduSocket socket;
    private final long memory;
    private final Map<Integer, Long> dataById = new HashMap<>();
    private final ArrayDeque<byte[]> responses = new ArrayDeque<>();
    private int pieceBytes = 1 << 20;
    private boolean connected = true;
    private boolean closed;

    /** @param socket one that has greeted the target */
    public TcpWire(PduSocket socket) {
        this.socket = socket;
        try {
            memory = Libc.mapSparse(MAPPED_BYTES);
        } catch (NativeException failure) {
            throw new AssertionError(failure);
        }
    }

    /** With digests, from loopback. */
    public static TcpWire dial(InetSocketAddress target) {
        return new TcpWire(new PduSocket(target, "127.0.0.1", PduSocket.Terms.DIGESTS).greet());
    }

    public static HostController connect(InetSocketAddress target, HostIdentity host, String subsystemNqn) {
        return new HostController((_, _) -> dial(target), host, subsystemNqn);
    }

    public PduSocket socket() {
        return socket;
    }

    /** Sends a command's data in PDUs of at most this size. */
    public void sendDataInPiecesOf(int bytes) {
        pieceBytes = bytes;
    }

    @Override
    public long memory() {
        return memory;
    }

    @Override
    public int key() {
        return 0;
    }

    @Override
    public void send(long address, int bytes) {
        Struct entry = new Struct(ByteBuffer.wrap(Memory.getBytes(address, Command.BYTES)));
        if (entry.u8(SGL_TYPE) == Command.SGL_KEYED) {
            dataById.put(entry.u16(2), entry.u64(SGL_ADDRESS));
            entry.u64(SGL_ADDRESS, 0)
                    .u64(SGL_LENGTH, entry.u32(SGL_LENGTH) & 0xff_ffff)
                    .u8(SGL_TYPE, Command.SGL_IN_STREAM);
        }
        byte[] pdu = socket.command(
                entry.toArray(), Memory.getBytes(address + Command.BYTES, Math.max(0, bytes - Command.BYTES)));
        if (bytes < Command.BYTES) {
            new Struct(ByteBuffer.wrap(pdu)).u32(4, 8 + bytes);
            pdu = Arrays.copyOf(pdu, 8 + bytes);
        }
        socket.send(pdu);
    }

    @Override
    public long poll() {
        while (responses.isEmpty() && connected && socket.hasNews(Duration.ZERO)) {
            receive();
        }
        if (responses.isEmpty()) {
            return 0;
        }
        Memory.slice(memory + MEMORY_BYTES, Completion.BYTES).copyFrom(MemorySegment.ofArray(responses.remove()));
        return memory + MEMORY_BYTES;
    }

    @Override
    public boolean idle() {
        if (!connected || !socket.hasNews(Wait.DEADLINE)) {
            return false;
        }
        receive();
        return connected;
    }

    private void receive() {
        PduSocket.Received pdu = socket.receive().orElse(null);
        if (pdu == null || pdu.type() == PduSocket.TERMINATION) {
            connected = false;
        } else if (pdu.type() == PduSocket.RESPONSE) {
            responses.add(pdu.header().bytes(8, Completion.BYTES));
        } else {
            Struct header = pdu.header();
            long data = requireNonNull(dataById.get(header.u16(8)), "data for no command");
            assertThat(header.u32(12)).as("offset").isZero();
            if (pdu.type() == PduSocket.TARGET_DATA) {
                Memory.slice(data, pdu.data().length).copyFrom(MemorySegment.ofArray(pdu.data()));
            } else {
                assertThat(pdu.type()).isEqualTo(PduSocket.READY_TO_TRANSFER);
                sendData(header.u16(8), header.u16(10), data, header.u32(16));
            }
        }
    }

    private void sendData(int commandId, int tag, long data, int bytes) {
        for (int offset = 0; offset < bytes; offset += pieceBytes) {
            int piece = Math.min(pieceBytes, bytes - offset);
            socket.send(socket.hostData(
                    commandId, tag, offset, Memory.getBytes(data + offset, piece), offset + piece == bytes));
        }
    }

    @Override
    public boolean isConnected() {
        while (connected && socket.hasNews(Duration.ofMillis(1))) {
            receive();
        }
        return connected;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            connected = false;
            socket.close();
            Libc.unmap(memory, MAPPED_BYTES);
        }
    }
}
