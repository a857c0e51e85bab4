package io.nvmeof.rdma;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Wire;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.NativeException;
import io.nvmeof.transport.QueueLimits;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataPathTest extends RigTest {
    @Property(tries = 30, seed = "1")
    void whatIsWrittenIsReadBack(@ForAll long seed, @ForAll boolean iwarp) {
        try (var own = new Rig(iwarp, QueueLimits.DEFAULT)) {
            own.serve(own.namespace(1, own.newStore()));
            HostController controller = own.connect();
            List<HostQueue> queues = List.of(controller.addIoQueue(), controller.addIoQueue());
            var random = new Random(seed);
            byte[] disk = new byte[4 << 20];
            for (int i = 0; i < 30; i++) {
                byte[] data = new byte[512 * (1 + random.nextInt(1 << random.nextInt(12)))];
                int block = random.nextInt((disk.length - data.length) / 512);
                HostQueue queue = queues.get(random.nextInt(2));
                if (random.nextBoolean()) {
                    random.nextBytes(data);
                    System.arraycopy(data, 0, disk, block * 512, data.length);
                    Cmd write = Cmd.write(1, block, data);
                    queue.ok(data.length <= 4096 && random.nextBoolean() ? write.inCapsule() : write);
                } else {
                    byte[] expected = Arrays.copyOfRange(disk, block * 512, block * 512 + data.length);
                    assertThat(Arrays.mismatch(
                                    queue.ok(Cmd.read(1, block, data.length)).bytes(), expected))
                            .isNegative();
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoreThatKeepsNothingShowsNoOtherCommandsBytes(boolean iwarp) {
        try (var own = new Rig(iwarp, QueueLimits.DEFAULT)) {
            own.serve(own.namespace(1, own.newStore()), own.namespace(2, Storage.openNull(Rig.DISK_BYTES)));
            HostQueue io = own.connect().io();
            for (int bytes : List.of(512, 8192, TargetLimits.MAX_TRANSFER_BYTES)) {
                io.ok(Cmd.write(1, 0, filled(bytes, 7)));
                assertThat(io.ok(Cmd.read(2, 0, bytes)).bytes()).isEqualTo(new byte[bytes]);
                assertThat(io.ok(Cmd.read(1, 0, bytes)).bytes()).isEqualTo(filled(bytes, 7));
            }
        }
    }

    @Test
    void commandsWaitForBuffersAndAllSucceed() {
        HostQueue io = rig.connect().io();
        List<Integer> ids = IntStream.range(0, 7)
                .mapToObj(i -> io.submit(Cmd.write(1, i * 2048L, filled(1 << 20, i))))
                .toList();

        assertThat(ids).allMatch(id -> io.await(id).status() == Status.SUCCESS);
        assertThat(rig.reactors.all().getFirst().pool().waits()).isPositive();
        assertThat(io.ok(Cmd.read(1, 6 * 2048, 512)).bytes()).containsOnly(6);
    }

    @ParameterizedTest
    @CsvSource({"false,131072", "false,1048576", "true,131072", "true,1048576"})
    void aHungNamespaceLeavesBuffersForTheOthers(boolean iwarp, int bytes) {
        try (var own = new Rig(iwarp, QueueLimits.DEFAULT)) {
            GatedStore hung = own.newStore();
            own.serve(own.namespace(1, hung), own.namespace(2, own.newStore()), own.namespace(3, own.newStore()));
            HostController controller = own.connect();
            hung.hang(true);
            List<Integer> stuck = IntStream.range(0, 5)
                    .mapToObj(_ -> controller.io().submit(Cmd.read(1, 0, bytes)))
                    .toList();

            assertThat(List.of(2, 3, 2)).allMatch(nsid -> controller.io().status(Cmd.read(nsid, 0, bytes)) == 0);
            assertThat(controller.admin().status(Cmd.keepAlive())).isZero();
            hung.release();
            assertThat(stuck).allMatch(id -> controller.io().await(id).status() == 0);
        }
    }

    @Test
    void aKeyIsInvalidatedOnlyIfTheHostAsks() {
        HostQueue io = rig.connect().io();
        io.ok(Cmd.read(1, 0, 512));
        io.ok(Cmd.read(1, 0, 512).tampered(entry -> entry.u8(39, Command.SGL_KEYED_INVALIDATE)));

        assertThat(Rig.wireOf(io).pair().invalidations()).isOne();
    }

    @Test
    void theQueueHeadCountsCommandsAndWraps() {
        HostQueue io = rig.connect().io();
        for (int sent = 2; sent < 80; sent++) {
            assertThat(io.ok(Cmd.flush(1)).queueHead()).isEqualTo(sent % HostQueue.ENTRIES);
        }
    }

    @Test
    void inCapsuleDataMayLieAtAnOffset() {
        HostQueue io = rig.connect().io();
        byte[] data = filled(520, 7);
        Arrays.fill(data, 0, 8, (byte) 1);
        io.ok(Cmd.write(1, 0, data)
                .inCapsule()
                .tampered(entry -> entry.u64(24, 8).u32(32, 512)));

        assertThat(io.ok(Cmd.read(1, 0, 512)).bytes()).containsOnly(7);
    }

    @Test
    void aBadSglGetsItsStatusAndTouchesNoStorage() {
        HostQueue io = rig.connect().io();
        Supplier<Cmd> write = () -> Cmd.write(1, 0, new byte[1024]);

        assertThat(io.status(write.get().tampered(entry -> entry.u16(32, 512))))
                .isEqualTo(Status.DATA_SGL_LENGTH_INVALID);
        assertThat(io.status(write.get().tampered(entry -> entry.u16(32, 2048))))
                .isEqualTo(Status.DATA_SGL_LENGTH_INVALID);
        assertThat(io.status(write.get().tampered(entry -> entry.u8(39, 0x20))))
                .isEqualTo(Status.SGL_DESCRIPTOR_TYPE_INVALID);
        assertThat(io.status(write.get().tampered(entry -> entry.u8(1, 0)))).isEqualTo(Status.INVALID_FIELD);
        assertThat(io.status(write.get().inCapsule().tampered(entry -> entry.u64(24, -8))))
                .isEqualTo(Status.SGL_OFFSET_INVALID);
        assertThat(io.status(write.get().inCapsule().tampered(entry -> entry.u64(24, 8))))
                .isEqualTo(Status.DATA_SGL_LENGTH_INVALID);
        assertThat(io.status(write.get().sending(new byte[512]).inCapsule().tampered(entry -> entry.u32(32, 1024))))
                .isEqualTo(Status.DATA_SGL_LENGTH_INVALID);
        assertThat(io.status(Cmd.read(1, 0, 512).inCapsule())).isEqualTo(Status.SGL_DESCRIPTOR_TYPE_INVALID);
        assertThat(store.history()).isEmpty();
    }

    @Test
    void aWrongKeyOrAShortCapsuleCostsOnlyThatConnection() {
        HostQueue good = rig.connect().io();
        HostQueue wrongKey = rig.connect().io();
        HostQueue tooShort = rig.connect().io();

        wrongKey.submit(Cmd.write(1, 0, new byte[512]).tampered(entry -> entry.u8(35, 0)));
        tooShort.wire().send(tooShort.wire().memory(), 63);

        assertThat(wrongKey.wire().isConnected()).isFalse();
        assertThat(Rig.wireOf(tooShort).closeReason()).contains("only 63 bytes");
        assertThat(good.status(Cmd.read(1, 0, 512))).isZero();
        assertThat(store.history()).containsExactly("READ");
    }

    @Test
    void aHostThatStopsReadingLosesItsBuffers() {
        HostQueue io = rig.connect().io();
        Rig.wireOf(io).pair().stall(true);
        io.submit(Cmd.read(1, 0, 1 << 20));

        rig.pass(Duration.ofSeconds(29));
        assertThat(rig.usedBufferBytes()).isEqualTo(1 << 20);
        rig.pass(Duration.ofSeconds(2));
        assertThat(rig.usedBufferBytes()).isZero();
        assertThat(Rig.wireOf(io).closeReason()).contains("took no data");
    }

    @Test
    void aHostThatStopsReadingLeavesBuffersForOthersOnTheSameNamespace() {
        rig.serve(namespace, rig.namespace(2, rig.newStore()), rig.namespace(3, rig.newStore()));
        List<HostController> deaf = List.of(rig.connect(), rig.connect());
        for (HostController controller : deaf) {
            List<HostQueue> queues =
                    Stream.generate(controller::addIoQueue).limit(4).toList();
            for (HostQueue io : queues) {
                Rig.wireOf(io).pair().stall(true);
                IntStream.range(0, 30).forEach(i -> io.submit(Cmd.read(1 + i % 3, 0, 32 << 10)));
            }
            Rig.wireOf(controller.admin()).pair().stall(true);
            IntStream.range(0, 30).forEach(_ -> controller.admin().submit(Cmd.log(Opcodes.Log.ERROR, 0, 128 << 10)));
        }
        rig.settle();

        for (int reactor = 0; reactor < 2; reactor++) {
            var other = new HostController(this::dialFromElsewhere, HostIdentity.named("other"), Rig.NQN);
            other.admin().ok(Cmd.log(Opcodes.Log.ERROR, 0, 128 << 10));
            IntStream.rangeClosed(1, 3).forEach(id -> other.io().ok(Cmd.read(id, 0, 32 << 10)));
        }
        assertThat(rig.reactors.all()).allMatch(reactor -> reactor.pool().waiting() > 100);
    }

    private Wire dialFromElsewhere(int queueId, int entries) {
        try {
            return rig.request(HostQueue.privateData(queueId, entries), "192.0.2.3");
        } catch (QueueRefusedException | NativeException failure) {
            throw new AssertionError(failure);
        }
    }

    @Test
    void eachIwarpQueueCanWriteOnlyInADomainOfItsOwn() {
        rig.connect().io();
        assertThat(rig.verbs.remotelyWritableDomains()).isEmpty();
        try (var iwarp = new Rig(true, QueueLimits.DEFAULT)) {
            iwarp.serve();
            iwarp.connect().io();
            assertThat(iwarp.verbs.remotelyWritableDomains()).hasSize(2).doesNotHaveDuplicates();
        }
    }

    @Test
    void pollingIsShortOnlyWhileMuchDataIsOnItsWayIn() {
        CompletionPoller poller = Backlogs.pollers(rig.device).findFirst().orElseThrow();
        poller.addIncoming(CompletionPoller.BACKLOG_BYTES);
        assertThat(poller.prefersSleep()).isTrue();

        poller.addIncoming(-1);
        assertThat(poller.prefersSleep()).isFalse();
        poller.addIncoming(1 - CompletionPoller.BACKLOG_BYTES);
    }
}
