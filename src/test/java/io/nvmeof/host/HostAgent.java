package io.nvmeof.host;

import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.ActiveId;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Runs in the guest, and works real queue pairs for the tests outside. Its argument is the TCP port to listen on. */
public final class HostAgent {
    static final String READY = "listening";

    private static final Duration POLL_INTERVAL = Duration.ofMillis(1);

    private HostAgent() {}

    public static void main(String[] arguments) throws IOException {
        try (var server = new ServerSocket(Integer.parseInt(arguments[0]))) {
            System.out.println(READY);
            while (true) {
                Socket socket = server.accept();
                Thread.ofPlatform().start(() -> serve(socket));
            }
        }
    }

    private static void serve(Socket socket) {
        try (socket) {
            AgentProtocol test = AgentProtocol.over(socket);
            try (var pair = new VerbsQueuePair(Dial.readFrom(test.in()))) {
                ActiveId.Event answer = pair.connect();
                test.out().writeUTF(answer.type());
                AgentProtocol.writeBytes(test.out(), answer.privateData());
                test.out().writeLong(pair.memory().address());
                test.out().writeInt(pair.remoteKey());
                test.out().flush();
                for (int request; (request = test.in().read()) >= 0; ) {
                    obey(request, pair, test.in(), test.out());
                    test.out().flush();
                }
            }
        } catch (IOException | NativeException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void obey(int request, VerbsQueuePair pair, DataInputStream in, DataOutputStream out)
            throws IOException, NativeException {
        switch (request) {
            case AgentProtocol.STORE ->
                pair.memory().asSlice(in.readInt()).copyFrom(MemorySegment.ofArray(AgentProtocol.readBytes(in)));
            case AgentProtocol.SEND -> pair.send(in.readInt(), in.readInt());
            case AgentProtocol.LOAD ->
                AgentProtocol.writeBytes(
                        out, pair.memory().asSlice(in.readInt(), in.readInt()).toArray(ValueLayout.JAVA_BYTE));
            case AgentProtocol.POLL -> poll(pair, Duration.ofMillis(in.readInt()), out);
            default -> throw new IllegalArgumentException("Unknown request " + request);
        }
    }

    private static void poll(VerbsQueuePair pair, Duration patience, DataOutputStream out)
            throws IOException, NativeException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            // In this order, so that no response from before the end is missed.
            boolean connected = pair.isConnected();
            byte[] responses = pair.takeResponses();
            if (!connected || responses.length > 0 || System.nanoTime() - deadline >= 0) {
                out.writeBoolean(connected);
                AgentProtocol.writeBytes(out, responses);
                return;
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }
}
