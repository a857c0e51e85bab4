package io.nvmeof.host;

import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Completion;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;

/** A real queue pair in the guest, worked through the {@link HostAgent}. Its memory is a copy of the agent's. */
final class AgentWire implements Wire {
    private static final int MAPPED_BYTES = MEMORY_BYTES + Completion.BYTES;

    @FunctionalInterface
    private interface Exchange {
        void run() throws IOException;
    }

    private final Socket socket;
    private final AgentProtocol agent;
    private final String outcome;
    private final byte[] answer;
    private final long remoteMemory;
    private final int key;
    private final long memory;
    private final ArrayDeque<byte[]> responses = new ArrayDeque<>();
    private boolean connected;

    AgentWire(URI agentAddress, Dial dial) throws IOException, NativeException {
        socket = new Socket(agentAddress.getHost(), agentAddress.getPort());
        socket.setSoTimeout(Math.toIntExact(Wait.DEADLINE.multipliedBy(2).toMillis()));
        agent = AgentProtocol.over(socket);
        dial.writeTo(agent.out());
        agent.out().flush();
        outcome = agent.in().readUTF();
        answer = AgentProtocol.readBytes(agent.in());
        remoteMemory = agent.in().readLong();
        key = agent.in().readInt();
        connected = outcome.equals(AgentProtocol.ESTABLISHED);
        memory = Libc.mapSparse(MAPPED_BYTES);
    }

    /** The type of the event that ended the handshake. */
    String outcome() {
        return outcome;
    }

    /** The private data of the target's accept or reject. */
    byte[] answer() {
        return answer;
    }

    @Override
    public long memory() {
        return memory;
    }

    @Override
    public int key() {
        return key;
    }

    @Override
    public long share(long address, int bytes) {
        exchange(() -> {
            begin(AgentProtocol.STORE, address);
            AgentProtocol.writeBytes(agent.out(), Memory.getBytes(address, bytes));
        });
        return remoteMemory + (address - memory);
    }

    @Override
    public byte[] fetch(long address, int bytes) {
        if (bytes > 0) {
            exchange(() -> {
                begin(AgentProtocol.LOAD, address);
                agent.out().writeInt(bytes);
                agent.out().flush();
                Memory.slice(address, bytes).copyFrom(MemorySegment.ofArray(AgentProtocol.readBytes(agent.in())));
            });
        }
        return Memory.getBytes(address, bytes);
    }

    @Override
    public void send(long address, int bytes) {
        share(address, bytes);
        exchange(() -> {
            begin(AgentProtocol.SEND, address);
            agent.out().writeInt(bytes);
            agent.out().flush();
        });
    }

    private void begin(int request, long address) throws IOException {
        agent.out().write(request);
        agent.out().writeInt(Math.toIntExact(address - memory));
    }

    @Override
    public long poll() {
        if (responses.isEmpty()) {
            receive(Duration.ZERO);
        }
        if (responses.isEmpty()) {
            return 0;
        }
        Memory.slice(memory + MEMORY_BYTES, Completion.BYTES).copyFrom(MemorySegment.ofArray(responses.remove()));
        return memory + MEMORY_BYTES;
    }

    @Override
    public boolean idle() {
        receive(Wait.DEADLINE);
        return !responses.isEmpty();
    }

    @Override
    public boolean isConnected() {
        receive(Duration.ZERO);
        return connected;
    }

    private void receive(Duration patience) {
        if (!connected) {
            return;
        }
        exchange(() -> {
            agent.out().write(AgentProtocol.POLL);
            agent.out().writeInt(Math.toIntExact(patience.toMillis()));
            agent.out().flush();
            connected = agent.in().readBoolean();
            byte[] all = AgentProtocol.readBytes(agent.in());
            for (int at = 0; at < all.length; at += Completion.BYTES) {
                responses.add(Arrays.copyOfRange(all, at, at + Completion.BYTES));
            }
        });
    }

    /** Returns once the agent has disconnected and freed the queue pair. */
    @Override
    public void close() {
        if (socket.isClosed()) {
            return;
        }
        connected = false;
        exchange(() -> {
            try (socket) {
                socket.shutdownOutput();
                agent.in().readAllBytes();
            } finally {
                Libc.unmap(memory, MAPPED_BYTES);
            }
        });
    }

    private static void exchange(Exchange exchange) {
        try {
            exchange.run();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
