package io.nvmeof.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.rig.Rig;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeCrc32c;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * The input is a host's byte stream, behind two bytes that choose the terms and where the stream is cut. The reader must
 * write nowhere but where it was told to, and must find the same PDUs, or the same fault, however the stream is cut.
 */
public final class PduFuzzer implements PduReader.Listener {
    private static final int GUARD_BYTES = 64;
    private static final byte GUARD = 0x5a;
    private static final NativeCrc32c CRC = new NativeCrc32c();

    private final Arena arena;
    private final List<String> seen = new ArrayList<>();
    private final List<Long> guards = new ArrayList<>();
    private long data;
    private int inputBytes;
    private boolean open = true;

    private PduFuzzer(Arena arena) {
        this.arena = arena;
    }

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length >= 2) {
            assertThat(read(input, 1 + Byte.toUnsignedInt(input[1]))).isEqualTo(read(input, input.length));
        }
    }

    /** What the reader made of the stream. */
    static List<String> read(byte[] input, int pieceBytes) {
        try (Arena arena = Arena.ofConfined()) {
            var host = new PduFuzzer(arena);
            host.inputBytes = input.length;
            var terms = new Terms((input[0] & 1) != 0, (input[0] & 2) != 0, 4);
            var reader = new PduReader(terms, CRC, host.guarded(PduReader.MEMORY_BYTES), host);
            long stream = arena.allocateFrom(ValueLayout.JAVA_BYTE, input).address();
            try {
                for (int at = 2; at < input.length; at += pieceBytes) {
                    reader.feed(stream + at, Math.min(pieceBytes, input.length - at));
                }
            } catch (ProtocolException fault) {
                byte[] answer = fault.termination(reader.headerSoFar());
                assertThat(answer.length).isBetween(32, 152);
                host.seen.add(fault.reason() + HexFormat.of().formatHex(answer));
            }
            assertThat(host.guards)
                    .allMatch(guard ->
                            Arrays.equals(Memory.getBytes(guard, GUARD_BYTES), Rig.filled(GUARD_BYTES, GUARD)));
            return host.seen;
        }
    }

    /** No more can come than the input has, whatever a header claims. */
    private long guarded(int claimedBytes) {
        int bytes = claimedBytes == PduReader.MEMORY_BYTES ? claimedBytes : Math.min(claimedBytes, inputBytes);
        MemorySegment memory =
                arena.allocate(bytes + 2L * GUARD_BYTES, Long.BYTES).fill(GUARD);
        guards.addAll(List.of(memory.address(), memory.address() + GUARD_BYTES + bytes));
        return memory.address() + GUARD_BYTES;
    }

    @Override
    public long placeCapsule(long entry, int dataBytes) {
        assertThat(dataBytes).isBetween(0, Pdu.MAX_CAPSULE_DATA_BYTES);
        data = guarded(dataBytes);
        return data;
    }

    @Override
    public void onCapsule(long entry, int dataBytes, boolean intact) {
        seen.add("command " + Arrays.hashCode(Memory.getBytes(entry, Command.BYTES)));
        onData(dataBytes, intact);
    }

    @Override
    public long placeData(int commandId, int tag, long offset, int bytes, boolean last) {
        assertThat(bytes).isBetween(1, TargetLimits.MAX_TRANSFER_BYTES);
        assertThat(List.of((long) commandId, (long) tag, offset)).allMatch(number -> number >= 0);
        data = guarded(bytes);
        return data;
    }

    @Override
    public void onData(int bytes, boolean intact) {
        seen.add((intact ? "data " : "damaged ") + Arrays.hashCode(Memory.getBytes(data, bytes)));
    }

    @Override
    public void onTermination(int status) {
        seen.add("termination " + status);
        open = false;
    }

    @Override
    public boolean isOpen() {
        return open;
    }
}
