package io.nvmeof.host;

import io.nvmeof.nvme.Struct;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A connect request of the user-space host, sound or not.
 *
 * @param receives how many responses the host takes before the test has to poll for them
 * @param responderResources how many RDMA READs the target may have outstanding
 */
public record Dial(String from, String to, int port, ByteBuffer privateData, int receives, int responderResources) {
    private static final int PORT = 4420;
    private static final int READS = 16;

    /** As Linux asks for a queue, from the target's own address. */
    public static Dial queue(String address, int queueId, int entries) {
        return new Dial(address, address, PORT, HostQueue.privateData(queueId, entries), entries, READS);
    }

    public Dial comingFrom(String address) {
        return new Dial(address, to, port, privateData, receives, responderResources);
    }

    public Dial onPort(int number) {
        return new Dial(from, to, number, privateData, receives, responderResources);
    }

    public Dial withPrivateData(ByteBuffer data) {
        return new Dial(from, to, port, data, receives, responderResources);
    }

    public Dial withReceives(int count) {
        return new Dial(from, to, port, privateData, count, responderResources);
    }

    public Dial withResponderResources(int count) {
        return new Dial(from, to, port, privateData, receives, count);
    }

    byte[] privateBytes() {
        return new Struct(privateData).bytes(0, privateData.remaining());
    }

    void writeTo(DataOutput out) throws IOException {
        out.writeUTF(from);
        out.writeUTF(to);
        out.writeInt(port);
        AgentProtocol.writeBytes(out, privateBytes());
        out.writeInt(receives);
        out.writeInt(responderResources);
    }

    static Dial readFrom(DataInput in) throws IOException {
        return new Dial(
                in.readUTF(),
                in.readUTF(),
                in.readInt(),
                ByteBuffer.wrap(AgentProtocol.readBytes(in)),
                in.readInt(),
                in.readInt());
    }
}
