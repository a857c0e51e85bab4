package io.nvmeof.core;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.counters.IoKind;
import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import io.nvmeof.sys.Errno;
import io.nvmeof.transport.QueueLimits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NvmCommandsTest extends RigTest {
    private static final long BLOCKS = Rig.DISK_BYTES / 512;

    @ParameterizedTest
    @ValueSource(longs = {BLOCKS - 1, BLOCKS, Long.MAX_VALUE, Long.MIN_VALUE, -1, 1L << 55})
    void noRangeLeavesTheNamespace(long first) {
        HostQueue io = rig.connect().io();

        assertThat(Stream.of(
                        Cmd.read(1, first, 1024),
                        Cmd.write(1, first, new byte[1024]),
                        Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, first, 2),
                        Cmd.discard(1, 0, 1, first, 2)))
                .allMatch(command -> io.status(command) == Status.LBA_OUT_OF_RANGE);
        assertThat(store.history()).isEmpty();
    }

    @Test
    void zeroesAndDiscardsClearExactlyTheirBlocks() {
        HostQueue io = rig.connect().io();
        io.ok(Cmd.write(1, 0, filled(32 * 512, 1)));
        io.ok(Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 1, 2));
        io.ok(Cmd.discard(1, 5, 20, 4, 0, 30, 1));

        byte[] data = io.ok(Cmd.read(1, 0, 32 * 512)).bytes();
        assertThat(IntStream.range(0, 32).filter(block -> data[block * 512] == 1 && data[block * 512 + 511] == 1))
                .containsExactly(0, 3, 4, 25, 26, 27, 28, 29, 31);
    }

    @Test
    void forceUnitAccessAndADisabledCacheMakeWritesDurable() {
        HostController controller = rig.connect();
        controller.io().ok(Cmd.write(1, 0, new byte[512]));
        controller.io().ok(Cmd.write(1, 0, new byte[512]).forceUnitAccess());
        controller.admin().ok(Cmd.setFeature(Opcodes.Feature.VOLATILE_WRITE_CACHE, 0));
        controller.io().ok(Cmd.write(1, 0, new byte[512]));

        assertThat(store.history()).containsExactly("WRITE", "WRITE durable", "FLUSH", "WRITE durable");
    }

    @Test
    void storageErrorsBecomeStatusesAndOneEvent() {
        HostQueue io = rig.connect().io();
        Map.of(
                        Errno.EIO,
                        Status.WRITE_FAULT,
                        Errno.ENOSPC,
                        Status.CAPACITY_EXCEEDED,
                        Errno.EDQUOT,
                        Status.CAPACITY_EXCEEDED,
                        Errno.EROFS,
                        Status.NAMESPACE_WRITE_PROTECTED,
                        Errno.ENODEV,
                        Status.NAMESPACE_NOT_READY)
                .forEach((errno, status) -> {
                    store.failWith(errno);
                    assertThat(io.status(Cmd.write(1, 0, new byte[512]))).isEqualTo(status);
                });

        assertThat(rig.reasons(EventType.STORAGE_ERROR)).hasSize(1);
        assertThat(namespace.counters().mediaErrors(IoKind.WRITE)).isEqualTo(5);
    }

    @Test
    void aReadOnlyNamespaceRefusesEveryChange() {
        rig.serve(rig.namespace(1, store, true));
        HostQueue io = rig.connect().io();

        assertThat(Stream.of(
                        Cmd.write(1, 0, new byte[512]),
                        Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 0, 1),
                        Cmd.discard(1, 0, 1)))
                .allMatch(command -> io.status(command) == Status.NAMESPACE_WRITE_PROTECTED);
        assertThat(io.status(Cmd.read(1, 0, 512))).isZero();
    }

    @Test
    void aNamespaceWithoutAStoreIsListedAndNotReady() {
        rig.serve(rig.target.newNamespace(Rig.spec(1, false, false), namespace.reservations()));
        HostController controller = rig.connect();

        assertThat(controller.io().status(Cmd.read(1, 0, 512))).isEqualTo(Status.NAMESPACE_NOT_READY);
        assertThat(controller
                        .admin()
                        .ok(Cmd.identify(Opcodes.Identify.NAMESPACE, 1))
                        .data()
                        .u64(0))
                .isEqualTo(BLOCKS);
    }

    @Test
    void retiringWaitsForStorageAndLetsNothingNewIn() {
        HostController controller = rig.connect();
        store.hang(true);
        int inFlight = controller.io().submit(Cmd.read(1, 0, 512));
        rig.settle();

        CompletableFuture<Void> drained = namespace.retire();
        assertThat(controller.io().status(Cmd.read(1, 0, 512))).isEqualTo(Status.NAMESPACE_NOT_READY);
        assertThat(drained).isNotDone();

        store.release();
        rig.await(drained);
        assertThat(controller.io().await(inFlight).status()).isZero();
    }

    @Test
    void aDrainFinishesWhatHasBegunFlushesAndAnswersNothingNew() {
        HostQueue io = rig.connect().io();
        store.hang(true);
        int early = io.submit(Cmd.write(1, 0, new byte[512]));
        rig.settle();

        CompletableFuture<Boolean> drained = rig.target.drain();
        int late = io.submit(Cmd.write(1, 1, new byte[512]));
        rig.settle();
        store.release();

        assertThat(rig.await(drained)).isTrue();
        assertThat(io.await(early).status()).isZero();
        assertThat(io.tryAwait(late)).isEmpty();
        assertThat(store.history()).containsExactly("WRITE", "FLUSH");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLeftOverWriteNeverLandsOnANewerOne(boolean disconnectNoticed) {
        HostController old = rig.connect();
        store.hang(true);
        old.io().submit(Cmd.write(1, 0, filled(1024, 1)));
        rig.settle();
        store.hang(false);
        if (disconnectNoticed) {
            old.close();
        } else {
            rig.pass(Duration.ofSeconds(1));
        }

        HostQueue io = rig.connect().io();
        int newer = io.submit(Cmd.write(1, 1, filled(512, 2)));
        assertThat(io.status(Cmd.write(1, 2, filled(512, 3))))
                .as("a write elsewhere")
                .isZero();
        assertThat(io.tryAwait(newer)).isEmpty();

        store.release();
        assertThat(io.await(newer).status()).isZero();
        assertThat(io.ok(Cmd.read(1, 1, 512)).bytes()).containsOnly(2);
    }

    @Property(tries = 40, seed = "3")
    void randomCapsulesNeverHarmTheTarget(@ForAll long seed) {
        var random = new Random(seed);
        try (var own = new Rig(random.nextBoolean(), QueueLimits.DEFAULT)) {
            own.serve(own.namespace(1, own.newStore()));
            HostQueue good = own.connect().io();
            HostController bad = own.connect();
            List<HostQueue> queues = List.of(bad.io(), bad.admin());
            for (int i = 0; i < 200; i++) {
                Cmd command = new Cmd(
                                random.nextInt(10) == 0 ? Opcodes.FABRICS : random.nextInt(0x1a), random.nextInt(3))
                        .dword(10, random.nextInt(8))
                        .sending(new byte[512 << random.nextInt(4)])
                        .tampered(entry -> entry.u8(40 + random.nextInt(24), random.nextInt(256)));
                HostQueue queue = queues.get(random.nextInt(2));
                queue.tryAwait(queue.submit(random.nextBoolean() ? command : command.inCapsule()));
            }
            assertThat(good.status(Cmd.read(1, 0, 512))).isZero();
        }
    }
}
