package io.nvmeof.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigWire;
import io.nvmeof.transport.QueueLimits;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * The input is a script for a bad host: damaged commands on queues in every state, between stalls, a hung disk and
 * disconnects. Each command must be answered unless its queue is lost, the host must see nothing of a good host's data,
 * that data must stay whole, and nothing may leak.
 */
public final class CapsuleFuzzer {
    private static final int MAX_STEPS = 40;
    private static final int SECURITY_PROTOCOL = 43;
    private static final Duration LONE_FUSED_COMMANDS_END = Duration.ofSeconds(11);
    private static final HostIdentity BAD = HostIdentity.named("bad");
    private static final String GOOD_NQN = "nqn.2026-01.example:good";
    private static final int SECRET = 0xa5;
    private static final String SECRET_RUN = Character.toString(SECRET).repeat(8);
    private static final List<Integer> SIZES = List.of(512, 4096, 8192, 64 << 10);

    /** One of the bad host's queues. It reads no response until the end, as a damaged id would confuse it. */
    private static final class Queue {
        final HostQueue host;
        final RigWire wire;
        int sent;
        int mayStayUnanswered;
        /** With room for a transfer that damage has made longer. */
        int memoryInUse = 64 << 10;

        Queue(HostQueue host) {
            this.host = host;
            wire = Rig.wireOf(host);
        }
    }

    private final Choices choices;
    private final Rig rig;
    private final GatedStore disk;
    private final List<HostQueue> good;
    private final int controllerId;
    private final List<Queue> admin;
    private final List<Queue> io;

    private CapsuleFuzzer(Choices choices, Rig rig) {
        this.choices = choices;
        this.rig = rig;
        disk = rig.newStore();
        rig.apply(
                Rig.subsystem(Rig.NQN, Set.of(), null, rig.namespace(1, disk)),
                Rig.subsystem(GOOD_NQN, Set.of(Rig.HOST.nqn()), null, rig.namespace(2, rig.newStore())));
        HostController goodHost = rig.connect(Rig.HOST, GOOD_NQN);
        good = List.of(goodHost.addIoQueue(), goodHost.addIoQueue());
        HostController bad = rig.connect(BAD, Rig.NQN);
        controllerId = bad.id();
        admin = List.of(
                new Queue(bad.admin()),
                new Queue(rig.connect(BAD, ConnectData.DISCOVERY_NQN).admin()),
                new Queue(rig.queue(0)));
        io = List.of(new Queue(bad.addIoQueue()), new Queue(bad.addIoQueue()), new Queue(rig.queue(3)));
    }

    public static void fuzzerTestOneInput(byte[] input) {
        var choices = new Choices(input);
        try (var rig = new Rig(choices.flag(), QueueLimits.DEFAULT)) {
            new CapsuleFuzzer(choices, rig).run();
        }
    }

    private void run() {
        // Leaves the secret in the buffers that each reactor will use next.
        for (HostQueue queue : good) {
            SIZES.forEach(bytes -> queue.ok(Cmd.write(2, 0, Rig.filled(bytes, SECRET))));
        }
        for (int step = 0; step < MAX_STEPS && choices.remain(); step++) {
            step();
        }
        admin.forEach(queue -> queue.wire.pair().stall(false));
        io.forEach(queue -> queue.wire.pair().stall(false));
        disk.release();
        rig.pass(LONE_FUSED_COMMANDS_END);
        admin.forEach(CapsuleFuzzer::check);
        io.forEach(CapsuleFuzzer::check);
        assertThat(good.getFirst().ok(Cmd.read(2, 0, SIZES.getLast())).bytes())
                .isEqualTo(Rig.filled(SIZES.getLast(), SECRET));
    }

    private void step() {
        boolean onAdmin = choices.flag();
        Queue queue = choices.oneOf(onAdmin ? admin : io);
        switch (choices.below(32)) {
            case 0 -> queue.wire.close();
            case 1 -> queue.wire.pair().stall(choices.flag());
            case 2 -> disk.hang(true);
            case 3 -> disk.release();
            case 4 -> rig.pass(Duration.ofSeconds(1));
            case 5 -> {
                queue.sent++;
                queue.mayStayUnanswered++;
                queue.wire.send(queue.wire.memory(), choices.below(2 * TargetLimits.IN_CAPSULE_BYTES));
            }
            case 6, 7 -> sendFused(queue);
            default -> send(queue, onAdmin ? adminCommand() : ioCommand());
        }
        if (choices.flag()) {
            rig.turn();
        }
    }

    private Cmd adminCommand() {
        return switch (choices.below(10)) {
            case 0 -> Cmd.connect(BAD, Rig.NQN, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES);
            case 1 -> Cmd.getProperty(choices.below(8) * 4);
            case 2 -> Cmd.configure(choices.below(1 << 16));
            case 3 -> Cmd.identify(choices.below(32), choices.below(3));
            case 4 -> Cmd.log(choices.nextByte(), choices.below(4) * 512L, choices.oneOf(SIZES));
            case 5 -> withAnyData(Cmd.setFeature(choices.nextByte(), choices.below(1 << 16)));
            case 6 -> withAnyData(new Cmd(Opcodes.Admin.GET_FEATURES, 1).dword(10, choices.below(1 << 11)));
            case 7 -> Cmd.asyncEvent();
            case 8 -> withAnyData(Cmd.fabrics(choices.below(8)));
            default -> anyCommand();
        };
    }

    private Cmd ioCommand() {
        return switch (choices.below(11)) {
            case 0 -> Cmd.connect(BAD, Rig.NQN, controllerId, 3, HostQueue.ENTRIES);
            case 1 -> Cmd.read(1, choices.nextByte(), choices.oneOf(SIZES));
            case 2 -> Cmd.write(1, choices.nextByte(), new byte[choices.oneOf(SIZES)]);
            case 3 -> Cmd.discard(1, choices.nextByte(), choices.nextByte(), choices.nextByte(), 1);
            case 4 -> Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, choices.nextByte(), 1 + choices.nextByte());
            case 5 -> Cmd.flush(1);
            case 6 -> compare(choices.nextByte(), choices.oneOf(SIZES));
            case 7 -> reservationChange();
            case 8 -> reservationReport(choices.oneOf(List.of(4, 64, 128, 4096)));
            default -> anyCommand();
        };
    }

    private static Cmd compare(long block, int bytes) {
        return Cmd.blocks(Opcodes.Nvm.COMPARE, 1, block, bytes / 512).sending(new byte[bytes]);
    }

    private Cmd reservationChange() {
        int opcode = choices.oneOf(List.of(
                Opcodes.Nvm.RESERVATION_REGISTER, Opcodes.Nvm.RESERVATION_ACQUIRE, Opcodes.Nvm.RESERVATION_RELEASE));
        return new Cmd(opcode, 1)
                .dword(10, choices.below(3) | choices.below(7) << 8)
                .sending(new byte[opcode == Opcodes.Nvm.RESERVATION_RELEASE ? 8 : 16]);
    }

    private Cmd reservationReport(int bytes) {
        return new Cmd(Opcodes.Nvm.RESERVATION_REPORT, 1)
                .dword(10, bytes / 4 - 1)
                .dword(11, choices.below(2))
                .receiving(bytes);
    }

    private void sendFused(Queue queue) {
        int block = choices.below(4);
        send(queue, compare(block, 512).bit(0, 8));
        if (choices.flag()) {
            rig.turn();
        }
        send(queue, Cmd.write(1, block, new byte[512]).bit(0, 9));
    }

    private Cmd anyCommand() {
        return withAnyData(new Cmd(choices.below(32), 1).dword(10, choices.below(1 << 16)));
    }

    private Cmd withAnyData(Cmd command) {
        int bytes = choices.oneOf(List.of(0, 8, 16, 24, 64, 512, 4096));
        return choices.flag() ? command.sending(new byte[bytes]) : command.receiving(bytes);
    }

    private void send(Queue queue, Cmd command) {
        if (choices.flag()) {
            choices.damage(command.payload());
        }
        if (choices.flag() && command.payload().length > 0) {
            command.inCapsule();
        }
        queue.sent++;
        queue.memoryInUse += Command.BYTES + command.dataBytes();
        queue.host.submit(command.tampered(entry -> {
            byte[] bytes = entry.bytes(0, Command.BYTES);
            if (choices.flag()) {
                choices.damage(bytes);
            }
            entry.bytes(0, bytes);
            if (entry.u8(0) == Opcodes.FABRICS) {
                // Keeps Authentication Send, which has its own fuzzer, from reaching threads that the rig does not
                // turn.
                entry.u8(SECURITY_PROTOCOL, entry.u8(SECURITY_PROTOCOL) & 0x7f);
            } else if (entry.u8(0) == Opcodes.Admin.ASYNC_EVENT_REQUEST) {
                queue.mayStayUnanswered++;
            }
        }));
    }

    private static void check(Queue queue) {
        int answered = 0;
        while (queue.wire.poll() != 0) {
            answered++;
        }
        int least = queue.wire.isConnected() ? queue.sent - queue.mayStayUnanswered : 0;
        assertThat(answered).as("responses").isBetween(least, queue.sent);
        String seen = new String(queue.wire.fetch(queue.wire.memory(), queue.memoryInUse), ISO_8859_1);
        assertThat(seen.contains(SECRET_RUN)).as("it got the good host's data").isFalse();
    }
}
