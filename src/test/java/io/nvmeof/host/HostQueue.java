package io.nvmeof.host;

import static java.util.Objects.requireNonNull;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.rdma.connect.RdmaPrivateData;
import io.nvmeof.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A test host's queue: sends commands over a wire and matches the responses to them. */
public final class HostQueue implements AutoCloseable {
    public static final int ENTRIES = 32;
    /** What a reply holds where the target wrote nothing. */
    public static final byte UNTOUCHED = (byte) 0xee;

    private record Sent(long offset, long bytes, long data, int replyBytes) {}

    private final Wire wire;
    private final Map<Integer, Sent> outstanding = new HashMap<>();
    private final Map<Integer, Reply> replies = new HashMap<>();
    private int lastId;

    public HostQueue(Wire wire) {
        this.wire = wire;
    }

    public static ByteBuffer privateData(int queueId, int entries) {
        return ByteBuffer.allocate(RdmaPrivateData.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putShort(2, (short) queueId)
                .putShort(4, (short) entries)
                .putShort(6, (short) (entries - 1));
    }

    public Wire wire() {
        return wire;
    }

    /** Returns the command's id. */
    public int submit(Cmd command) {
        lastId = (lastId + 1) & 0xffff;
        int id = lastId;
        int dataBytes = command.dataBytes();
        long bytes = (long) Command.BYTES + dataBytes;
        long offset = findRoom(bytes);
        long capsule = wire.memory() + offset;
        long data = capsule + Command.BYTES;
        Memory.slice(data, dataBytes).fill(UNTOUCHED).copyFrom(MemorySegment.ofArray(command.payload));
        outstanding.put(id, new Sent(offset, bytes, data, command.replyBytes));
        wire.send(capsule, command.encode(id, capsule, wire.share(data, dataBytes), wire.key()));
        return id;
    }

    private long findRoom(long bytes) {
        long offset = 0;
        for (Sent sent : outstanding.values().stream()
                .sorted(Comparator.comparingLong(Sent::offset))
                .toList()) {
            if (sent.offset() - offset >= bytes) {
                break;
            }
            offset = sent.offset() + sent.bytes();
        }
        Objects.checkFromIndexSize(offset, bytes, Wire.MEMORY_BYTES);
        return offset;
    }

    /** Empty if the connection ends or the target does not answer. */
    public Optional<Reply> tryAwait(int id) {
        for (boolean patient = true; !isAnswered(id) && patient; ) {
            patient = wire.idle();
        }
        return Optional.ofNullable(replies.remove(id));
    }

    public boolean isAnswered(int id) {
        for (long response; !replies.containsKey(id) && (response = wire.poll()) != 0; ) {
            Struct entry = new Struct(ByteBuffer.wrap(Memory.getBytes(response, Completion.BYTES)));
            Sent sent = requireNonNull(outstanding.remove(entry.u16(12)), "a response to no command");
            byte[] data = wire.fetch(sent.data(), sent.replyBytes());
            replies.put(entry.u16(12), new Reply(entry.u16(14) >> 1, entry.u64(0), entry.u16(8), data));
        }
        return replies.containsKey(id);
    }

    public Reply await(int id) {
        return tryAwait(id).orElseThrow(() -> new AssertionError("No response to command " + id));
    }

    public Reply call(Cmd command) {
        return await(submit(command));
    }

    public int status(Cmd command) {
        return call(command).status();
    }

    /** Fails unless the command succeeds. */
    public Reply ok(Cmd command) {
        Reply reply = call(command);
        if (reply.status() != Status.SUCCESS) {
            throw new AssertionError(
                    "Opcode 0x%x ended with status 0x%x".formatted(command.entry.u8(0), reply.status()));
        }
        return reply;
    }

    @Override
    public void close() {
        wire.close();
    }
}
