package io.nvmeof.badhost;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Reply;
import io.nvmeof.host.Wire;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.sys.Memory;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What a broken host may send, and what it must get. The same cases run on the device in memory, on real verbs and on TCP. A
 * subclass serves {@link #NQN} to any host, with {@link #BLOCKS} of 512 bytes in namespace 1, and checks after each case
 * that a good host is unharmed and nothing has leaked.
 */
abstract class BadHostCases {
    static final String NQN = "nqn.2026-01.example:disks";
    static final String OTHER_NQN = "nqn.2026-01.example:other";
    static final long BLOCKS = 32 << 10;
    static final HostIdentity BAD = HostIdentity.named("bad");

    // Byte offsets in a command.
    private static final int FLAGS = 1;
    static final int SGL_ADDRESS = 24;
    private static final int SGL_LENGTH = 32;

    static final int SGL_TYPE = 39;

    private static final int OUT_OF_SEQUENCE = Status.retryable(Status.COMMAND_SEQUENCE_ERROR);

    abstract Wire dial(int queueId, int entries);

    /** As they are given to the wire. */
    abstract Set<Integer> sglTypesOfHostMemory();

    /** Ends every connection of the case so far, and waits until the target has freed them. */
    abstract void disconnectAll();

    static void assertLost(Wire wire) {
        while (wire.isConnected() && (wire.poll() != 0 || wire.idle())) {}
        assertThat(wire.isConnected()).as("the connection stands").isFalse();
    }

    static Cmd connectAdmin(HostIdentity host, String nqn) {
        return Cmd.connect(host, nqn, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES);
    }

    /** With many outstanding at once, since a round trip into the guest is slow. */
    static List<Integer> statuses(HostQueue queue, List<Cmd> commands) {
        return commands.stream()
                .gather(Gatherers.windowFixed(HostQueue.ENTRIES - 1))
                .flatMap(batch -> batch.stream().map(queue::submit).toList().stream())
                .map(id -> queue.await(id).status())
                .toList();
    }

    private HostQueue queue(int id) {
        return new HostQueue(dial(id, HostQueue.ENTRIES));
    }

    HostController connect() {
        return new HostController(this::dial, BAD, NQN);
    }

    static Cmd write(Consumer<Struct> change) {
        return Cmd.write(1, 0, filled(1024, 0xbd)).tampered(change);
    }

    static Cmd read(Consumer<Struct> change) {
        return Cmd.read(1, 0, 1024).tampered(change);
    }

    private static void assertStatus(HostQueue queue, int status, Cmd... commands) {
        assertThat(statuses(queue, List.of(commands))).containsOnly(status);
    }

    @Test
    void aCapsuleThatIsTooShortOrTooLongCostsItsQueueAlone() {
        HostController controller = connect();
        for (int bytes : new int[] {0, Command.BYTES - 1, Command.BYTES + TargetLimits.IN_CAPSULE_BYTES + 1}) {
            Wire wire = controller.addIoQueue().wire();
            // A fabrics command may carry more on TCP.
            Memory.putByte(wire.memory(), (byte) Opcodes.Nvm.WRITE);
            wire.send(wire.memory(), bytes);
            assertLost(wire);
        }
        controller.addIoQueue().ok(Cmd.flush(1));
    }

    @Test
    void everySglTypeButThoseOfTheTransportIsRefused() {
        HostQueue io = connect().io();
        List<Integer> unknown = IntStream.range(0, 256)
                .filter(type -> !sglTypesOfHostMemory().contains(type))
                .boxed()
                .toList();

        List<Cmd> commands = unknown.stream()
                .map(type -> type % 2 == 0
                        ? write(entry -> entry.u8(SGL_TYPE, type))
                        : read(entry -> entry.u8(SGL_TYPE, type)))
                .toList();
        assertThat(statuses(io, commands)).containsOnly(Status.SGL_DESCRIPTOR_TYPE_INVALID);
        assertStatus(
                io, Status.INVALID_FIELD, write(entry -> entry.u8(FLAGS, 0)), read(entry -> entry.u8(FLAGS, 0xc0)));
    }

    @Test
    void anSglThatOverflowsOrDisagreesWithItsCommandMovesNoData() {
        HostQueue io = connect().io();
        io.ok(Cmd.write(1, 0, filled(1024, 7)));

        assertStatus(
                io,
                Status.DATA_SGL_LENGTH_INVALID,
                write(entry -> entry.u16(SGL_LENGTH, 0)),
                write(entry -> entry.u16(SGL_LENGTH, 1023)),
                write(entry -> entry.u16(SGL_LENGTH, 1025)),
                read(entry -> entry.u16(SGL_LENGTH, 512)),
                read(entry -> entry.u16(SGL_LENGTH, 0xffff).u8(SGL_LENGTH + 2, 0xff)),
                write(entry -> entry.u32(SGL_LENGTH, -1)).inCapsule(),
                write(entry -> entry.u64(SGL_ADDRESS, 1)).inCapsule(),
                write(entry -> entry.u32(SGL_LENGTH, 1024))
                        .sending(new byte[512])
                        .inCapsule());
        assertStatus(
                io,
                Status.SGL_OFFSET_INVALID,
                write(entry -> entry.u64(SGL_ADDRESS, 1025)).inCapsule(),
                write(entry -> entry.u64(SGL_ADDRESS, 1L << 32)).inCapsule(),
                write(entry -> entry.u64(SGL_ADDRESS, Long.MAX_VALUE)).inCapsule(),
                write(entry -> entry.u64(SGL_ADDRESS, -1024)).inCapsule());
        assertStatus(io, Status.INVALID_FIELD, Cmd.blocks(Opcodes.Nvm.READ, 1, 0, 2049));

        assertThat(io.ok(Cmd.read(1, 0, 1024)).bytes()).containsOnly(7);
    }

    @Test
    void blocksOutsideTheNamespaceAreRefusedHoweverTheyWrap() {
        HostQueue io = connect().io();
        for (long first : new long[] {BLOCKS - 1, BLOCKS, 1L << 55, Long.MAX_VALUE, Long.MIN_VALUE, -2, -1}) {
            assertStatus(
                    io,
                    Status.LBA_OUT_OF_RANGE,
                    Cmd.read(1, first, 1024),
                    Cmd.write(1, first, new byte[1024]),
                    Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, first, 2),
                    Cmd.discard(1, first, 2));
        }
        assertStatus(io, Status.LBA_OUT_OF_RANGE, Cmd.discard(1, 1, 0xffff_ffffL));
        assertStatus(io, Status.INVALID_NAMESPACE, Cmd.read(0, 0, 512), Cmd.read(9, 0, 512), Cmd.read(-1, 0, 512));
        io.ok(Cmd.read(1, BLOCKS - 1, 512));
    }

    @Test
    void moreCommandsThanTheQueueHoldsAreServedOrCostThatQueue() {
        HostController controller = connect();
        HostQueue io = controller.io();

        List<Integer> ids = IntStream.range(0, 3 * HostQueue.ENTRIES)
                .mapToObj(block -> io.submit(Cmd.read(1, block, 512)))
                .toList();

        for (int id : ids) {
            io.tryAwait(id).ifPresentOrElse(reply -> assertThat(reply.status()).isZero(), () -> assertLost(io.wire()));
        }
        controller.addIoQueue().ok(Cmd.flush(1));
    }

    @Test
    void nothingRunsBeforeConnectOrBeforeEnable() {
        HostQueue admin = queue(0);
        HostQueue io = queue(1);
        assertStatus(admin, OUT_OF_SEQUENCE, Cmd.identify(1, 0), Cmd.keepAlive(), Cmd.asyncEvent());
        assertStatus(admin, Status.COMMAND_SEQUENCE_ERROR, Cmd.configure(Registers.CC_ENABLE));
        assertStatus(io, OUT_OF_SEQUENCE, Cmd.read(1, 0, 512), write(_ -> {}).inCapsule());

        int id = (int) admin.ok(connectAdmin(BAD, NQN)).result();
        assertStatus(admin, OUT_OF_SEQUENCE, Cmd.identify(1, 0), Cmd.log(Opcodes.Log.SMART, 0, 512));
        assertStatus(io, OUT_OF_SEQUENCE, Cmd.connect(BAD, NQN, id, 1, HostQueue.ENTRIES), Cmd.read(1, 0, 512));
        assertStatus(admin, Status.COMMAND_SEQUENCE_ERROR, connectAdmin(BAD, NQN));

        admin.ok(Cmd.configure(Registers.CC_ENABLE));
        io.ok(Cmd.connect(BAD, NQN, id, 1, HostQueue.ENTRIES));
        assertStatus(io, Status.INVALID_OPCODE, Cmd.configure(0));
        io.ok(Cmd.read(1, 0, 512));
    }

    @Test
    void aMalformedConnectIsRefusedAndTheQueueCanTryAgain() {
        HostQueue admin = queue(0);
        Cmd endless = connectAdmin(BAD, NQN);
        Arrays.fill(endless.payload(), ConnectData.SUBNQN, ConnectData.BYTES, (byte) 'n');
        Cmd notText = connectAdmin(BAD, NQN);
        notText.payload()[ConnectData.HOSTNQN] = (byte) 0xff;

        assertStatus(
                admin,
                Status.CONNECT_INVALID_PARAMETERS,
                endless,
                notText,
                connectAdmin(BAD, "nqn.2026-01.example:none\n"),
                connectAdmin(BAD, NQN).dword(10, (TargetLimits.MAX_IO_QUEUES + 1) << 16),
                connectAdmin(BAD, NQN).dword(11, 0),
                connectAdmin(BAD, NQN).dword(11, 0xffff),
                Cmd.connect(BAD, NQN, 1, 0, HostQueue.ENTRIES));
        assertStatus(
                admin,
                Status.CONNECT_INCOMPATIBLE_FORMAT,
                connectAdmin(BAD, NQN).dword(10, 1));
        assertStatus(
                admin, Status.DATA_SGL_LENGTH_INVALID, connectAdmin(BAD, NQN).sending(new byte[512]));

        admin.ok(connectAdmin(BAD, NQN));
    }

    @Test
    void anIoQueueCannotJoinAnotherHostsController() {
        HostIdentity owner = HostIdentity.named("owner");
        HostController victim = new HostController(this::dial, owner, NQN);
        HostQueue owned = victim.io();
        HostQueue intruder = queue(2);

        assertStatus(
                intruder,
                Status.retryable(Status.CONNECT_INVALID_PARAMETERS),
                Cmd.connect(BAD, NQN, victim.id(), 2, HostQueue.ENTRIES),
                Cmd.connect(new HostIdentity(BAD.nqn(), owner.id()), NQN, victim.id(), 2, HostQueue.ENTRIES),
                Cmd.connect(new HostIdentity(owner.nqn(), new UUID(1, 1)), NQN, victim.id(), 2, HostQueue.ENTRIES),
                Cmd.connect(owner, OTHER_NQN, victim.id(), 2, HostQueue.ENTRIES));
        assertStatus(intruder, OUT_OF_SEQUENCE, Cmd.read(1, 0, 512));
        HostQueue duplicate = queue(1);
        assertStatus(duplicate, OUT_OF_SEQUENCE, Cmd.connect(owner, NQN, victim.id(), 1, HostQueue.ENTRIES));

        intruder.close();
        duplicate.close();
        owned.ok(Cmd.read(1, 0, 512));
        victim.addIoQueue().ok(Cmd.read(1, 0, 512));
    }

    @Test
    void aHostMayLeaveWithCommandsOfEveryKindUnanswered() {
        queue(0).close();
        queue(0).submit(connectAdmin(BAD, NQN));
        disconnectAll();

        HostController controller = connect();
        controller.admin().submit(Cmd.asyncEvent());
        for (int leaveAfter : new int[] {1, 4, 16}) {
            HostQueue io = controller.addIoQueue();
            for (int i = 0; i < leaveAfter; i++) {
                io.submit(
                        switch (i % 4) {
                            case 0 -> Cmd.write(1, 0, new byte[32 << 10]);
                            case 1 -> Cmd.read(1, 0, 32 << 10);
                            case 2 -> Cmd.write(1, 0, new byte[4096]).inCapsule();
                            default -> Cmd.flush(1);
                        });
            }
            io.close();
        }
        HostQueue orphan = controller.addIoQueue();
        orphan.submit(Cmd.read(1, 0, 32 << 10));
        controller.admin().close();

        assertLost(orphan.wire());
    }

    @Test
    void noReplyHoldsWhatAnEarlierCommandLeftInItsBuffer() {
        HostController controller = connect();
        List<HostQueue> queues = List.of(controller.addIoQueue(), controller.addIoQueue());
        for (int bytes : new int[] {4096, 32 << 10}) {
            queues.forEach(io -> io.ok(Cmd.write(1, 0, filled(bytes, 0xa5))));
            byte[] log = controller
                    .admin()
                    .ok(Cmd.log(Opcodes.Log.FIRMWARE_SLOT, 0, bytes))
                    .bytes();
            assertThat(Arrays.copyOfRange(log, 512, bytes)).containsOnly(0);

            queues.forEach(io -> io.ok(Cmd.write(1, 0, filled(bytes, 0xa5))));
            assertThat(controller.io().ok(Cmd.read(1, BLOCKS / 2, bytes)).bytes())
                    .containsOnly(0);

            Reply failed = controller.admin().call(Cmd.log(0x6f, 0, bytes));
            assertThat(failed.status()).isEqualTo(Status.INVALID_LOG_PAGE);
            assertThat(failed.bytes()).containsOnly(HostQueue.UNTOUCHED);
        }
    }
}
