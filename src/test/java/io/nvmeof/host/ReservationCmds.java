package io.nvmeof.host;

import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reservation.ReservationType;
import java.util.stream.IntStream;

/** Reservation commands for namespace 1. */
public final class ReservationCmds {
    private ReservationCmds() {}

    private static Cmd withKeys(int opcode, int dword10, long... keys) {
        Struct data = Struct.allocate(keys.length * Long.BYTES);
        IntStream.range(0, keys.length).forEach(i -> data.u64(i * Long.BYTES, keys[i]));
        return new Cmd(opcode, 1).dword(10, dword10).sending(data.toArray());
    }

    public static Cmd register(long key) {
        return withKeys(Opcodes.Nvm.RESERVATION_REGISTER, 0, 0, key);
    }

    public static Cmd registerPersistently(long key) {
        return register(key).dword(10, 3 << 30);
    }

    public static Cmd acquire(long key, ReservationType type) {
        return withKeys(Opcodes.Nvm.RESERVATION_ACQUIRE, type.code() << 8, key, 0);
    }

    public static Cmd preemptAndAbort(long key, long victim, ReservationType type) {
        return withKeys(Opcodes.Nvm.RESERVATION_ACQUIRE, 2 | type.code() << 8, key, victim);
    }

    public static Cmd release(long key, ReservationType type) {
        return withKeys(Opcodes.Nvm.RESERVATION_RELEASE, type.code() << 8, key);
    }

    public static Cmd clear(long key) {
        return withKeys(Opcodes.Nvm.RESERVATION_RELEASE, 1, key);
    }

    public static Cmd report() {
        return new Cmd(Opcodes.Nvm.RESERVATION_REPORT, 1)
                .dword(10, 1023)
                .dword(11, 1)
                .receiving(4096);
    }
}
