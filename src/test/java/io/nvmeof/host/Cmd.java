package io.nvmeof.host;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Struct;
import io.nvmeof.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** A command for a test host to send, sound or not. */
public final class Cmd {
    final Struct entry = Struct.allocate(Command.BYTES);
    byte[] payload = {};
    int replyBytes;
    boolean inCapsule;
    Consumer<Struct> tamper = _ -> {};

    public Cmd(int opcode, int namespaceId) {
        entry.u8(0, opcode).u8(1, 0x40).u32(4, namespaceId);
    }

    public static Cmd fabrics(int type) {
        return new Cmd(Opcodes.FABRICS, type);
    }

    public static Cmd connect(HostIdentity host, String subsystemNqn, int controllerId, int queueId, int entries) {
        Struct data = Struct.allocate(ConnectData.BYTES)
                .uuid(ConnectData.HOSTID, host.id())
                .u16(ConnectData.CNTLID, controllerId)
                .utf8(ConnectData.SUBNQN, subsystemNqn)
                .utf8(ConnectData.HOSTNQN, host.nqn());
        return fabrics(Opcodes.Fabrics.CONNECT)
                .dword(10, queueId << 16)
                .dword(11, entries - 1)
                .sending(data.toArray());
    }

    public static Cmd getProperty(int offset) {
        return fabrics(Opcodes.Fabrics.PROPERTY_GET)
                .dword(10, offset == Registers.CAP ? 1 : 0)
                .dword(11, offset);
    }

    public static Cmd configure(int value) {
        return fabrics(Opcodes.Fabrics.PROPERTY_SET).dword(11, Registers.CC).dword(12, value);
    }

    public static Cmd identify(int structure, int namespaceId) {
        return new Cmd(Opcodes.Admin.IDENTIFY, namespaceId).dword(10, structure).receiving(4096);
    }

    public static Cmd log(int page, long offset, int bytes) {
        int dwords = bytes / 4 - 1;
        return new Cmd(Opcodes.Admin.GET_LOG_PAGE, Command.ALL_NAMESPACES)
                .dword(10, page | dwords << 16)
                .dword(11, dwords >>> 16)
                .qword(12, offset)
                .receiving(bytes);
    }

    public static Cmd setFeature(int feature, int value) {
        return new Cmd(Opcodes.Admin.SET_FEATURES, 0).dword(10, feature).dword(11, value);
    }

    public static Cmd keepAlive() {
        return new Cmd(Opcodes.Admin.KEEP_ALIVE, 0);
    }

    public static Cmd asyncEvent() {
        return new Cmd(Opcodes.Admin.ASYNC_EVENT_REQUEST, 0);
    }

    public static Cmd blocks(int opcode, int namespaceId, long first, int count) {
        return new Cmd(opcode, namespaceId).qword(10, first).dword(12, count - 1);
    }

    /** For blocks of 512 bytes, as is {@link #write}. */
    public static Cmd read(int namespaceId, long first, int bytes) {
        return blocks(Opcodes.Nvm.READ, namespaceId, first, bytes / 512).receiving(bytes);
    }

    public static Cmd write(int namespaceId, long first, byte[] data) {
        return blocks(Opcodes.Nvm.WRITE, namespaceId, first, data.length / 512).sending(data);
    }

    public static Cmd flush(int namespaceId) {
        return new Cmd(Opcodes.Nvm.FLUSH, namespaceId);
    }

    /** @param ranges pairs of a first block and a count */
    public static Cmd discard(int namespaceId, long... ranges) {
        Struct data = Struct.allocate(ranges.length * 8);
        for (int i = 0; i < ranges.length; i += 2) {
            data.u64(i * 8 + 8, ranges[i]).u32(i * 8 + 4, (int) ranges[i + 1]);
        }
        return new Cmd(Opcodes.Nvm.DATASET_MANAGEMENT, namespaceId)
                .dword(10, ranges.length / 2 - 1)
                .dword(11, 1 << 2)
                .sending(data.toArray());
    }

    public Cmd dword(int index, int value) {
        entry.u32(index * 4, value);
        return this;
    }

    public Cmd qword(int firstDword, long value) {
        entry.u64(firstDword * 4, value);
        return this;
    }

    public Cmd bit(int dword, int bit) {
        return dword(dword, entry.u32(dword * 4) | 1 << bit);
    }

    public Cmd forceUnitAccess() {
        return bit(12, 30);
    }

    public Cmd sending(byte[] data) {
        payload = data;
        return this;
    }

    public Cmd receiving(int bytes) {
        replyBytes = bytes;
        return this;
    }

    public Cmd inCapsule() {
        inCapsule = true;
        return this;
    }

    /** The data that it sends, not a copy. */
    public byte[] payload() {
        return payload;
    }

    public int dataBytes() {
        return Math.max(payload.length, replyBytes);
    }

    /** Changes the entry after its id and its SGL have been filled in. */
    public Cmd tampered(Consumer<Struct> change) {
        tamper = change;
        return this;
    }

    /** Writes the capsule, whose SGL names the host's memory at {@code data}, and returns its size. */
    public int encode(int id, long capsule, long data, int key) {
        entry.u16(2, id);
        if (inCapsule) {
            entry.u64(24, 0).u64(32, payload.length).u8(39, Command.SGL_IN_CAPSULE);
        } else {
            entry.u64(24, data)
                    .u64(32, dataBytes() | Integer.toUnsignedLong(key) << 24)
                    .u8(39, Command.SGL_KEYED);
        }
        tamper.accept(entry);
        Memory.slice(capsule, Command.BYTES).copyFrom(MemorySegment.ofArray(entry.bytes(0, Command.BYTES)));
        if (inCapsule) {
            Memory.slice(capsule + Command.BYTES, payload.length).copyFrom(MemorySegment.ofArray(payload));
        }
        return Command.BYTES + (inCapsule ? payload.length : 0);
    }
}
