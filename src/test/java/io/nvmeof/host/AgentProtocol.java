package io.nvmeof.host;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;

/**
 * What an {@link AgentWire} and the {@link HostAgent} say to each other. A TCP connection stands for one queue pair. It
 * begins with a {@link Dial}, answered by the type of the event that ended the handshake, its private data, and the
 * address and key of the host's memory. Requests follow, which name that memory by offset.
 */
record AgentProtocol(DataInputStream in, DataOutputStream out) {
    /** An offset and bytes. No answer. */
    static final int STORE = 1;
    /** An offset and a length. No answer. */
    static final int SEND = 2;
    /** An offset and a length, answered by the bytes. */
    static final int LOAD = 3;
    /** Milliseconds to wait for a response, answered by whether the connection stands, and the responses. */
    static final int POLL = 4;

    static final String ESTABLISHED = "ESTABLISHED";

    static AgentProtocol over(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        return new AgentProtocol(
                new DataInputStream(new BufferedInputStream(socket.getInputStream())),
                new DataOutputStream(new BufferedOutputStream(socket.getOutputStream())));
    }

    static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static byte[] readBytes(DataInput in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }
}
