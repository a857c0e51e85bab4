package io.nvmeof.tcp;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.nvmeof.core.counters.TrafficSum;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.PduSocket;
import io.nvmeof.host.Reply;
import io.nvmeof.host.TcpWire;
import io.nvmeof.nvme.IdentifyController;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.LiveRigTest;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.Storage;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TcpDataTest extends LiveRigTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private static byte[] random(Random random, int bytes) {
        byte[] data = new byte[bytes];
        random.nextBytes(data);
        return data;
    }

    @ParameterizedTest
    @CsvSource({"false,false,4", "true,false,4", "false,true,16", "true,true,4", "true,true,124", "true,true,128"})
    void whatIsWrittenIsReadBack(boolean headerDigest, boolean dataDigest, int alignment) {
        var random = new Random(alignment);
        HostQueue io = rig.connect(Rig.HOST, new PduSocket.Terms(headerDigest, dataDigest, alignment))
                .io();
        for (int bytes : new int[] {512, 4096, 4608, 32 << 10, 65 << 10, 128 << 10, 1 << 20}) {
            for (int piece : new int[] {1 << 20, 4 + 4 * random.nextInt(bytes / 16, bytes / 4)}) {
                byte[] data = random(random, bytes);
                ((TcpWire) io.wire()).sendDataInPiecesOf(piece);
                Cmd write = Cmd.write(1, 7, data);
                io.ok(bytes <= 4096 && piece > bytes ? write.inCapsule() : write);

                assertThat(io.ok(Cmd.read(1, 7, bytes)).bytes()).isEqualTo(data);
            }
        }
    }

    @Test
    void aFullQueueOfLargeCommandsWaitsForBuffersAndForTheSocket() {
        var random = new Random(1);
        HostQueue io = rig.connect(Rig.HOST, PduSocket.Terms.DIGESTS).io();
        List<byte[]> blocks = Stream.generate(() -> random(random, 256 << 10))
                .limit(HostQueue.ENTRIES - 2)
                .toList();
        List<Integer> writes = IntStream.range(0, blocks.size())
                .mapToObj(i -> io.submit(Cmd.write(1, i * 512L, blocks.get(i))))
                .toList();
        assertThat(writes).allMatch(id -> io.await(id).status() == Status.SUCCESS);

        List<Integer> reads = IntStream.range(0, blocks.size())
                .mapToObj(i -> io.submit(Cmd.read(1, i * 512L, 256 << 10)))
                .toList();

        assertThat(reads.stream().map(id -> io.await(id).bytes())).containsExactlyElementsOf(blocks);
        assertThat(rig.reactors.all()).anyMatch(reactor -> reactor.pool().waits() > 0);
    }

    @Test
    void everyWriteOfAFullQueueKeepsTheDataOfItsCapsuleWhileAdminDataComes() {
        HostQueue io = rig.connect().io();
        store.hold(true);
        List<Integer> writes = IntStream.range(0, HostQueue.ENTRIES - 2)
                .mapToObj(i -> io.submit(Cmd.write(1, i * 8L, filled(4096, i)).inCapsule()))
                .toList();
        assertThat(io.status(Cmd.fabrics(Opcodes.Fabrics.CONNECT)
                        .sending(filled(4096, 0xbd))
                        .inCapsule()))
                .isNotEqualTo(Status.SUCCESS);
        store.release();

        assertThat(writes).allMatch(id -> io.await(id).status() == Status.SUCCESS);
        for (int i = 0; i < writes.size(); i++) {
            assertThat(io.ok(Cmd.read(1, i * 8L, 4096)).bytes()).isEqualTo(filled(4096, i));
        }
    }

    /** A peer can fill all of it before any Connect, and the default limit on queues is one for each MiB of memory. */
    @Test
    void aQueueTakesLittleOverHalfAMiB() {
        assertThat(QueueMemory.BYTES).isLessThan(600 << 10);
    }

    @Test
    void aStoreThatKeepsNothingShowsNoOtherCommandsBytes() {
        rig.serve(namespace, rig.namespace(2, Storage.openNull(Rig.DISK_BYTES)));
        HostQueue io = rig.connect(Rig.HOST, PduSocket.Terms.DIGESTS).io();
        io.ok(Cmd.write(1, 0, filled(1 << 20, 0xa5)));

        assertThat(io.ok(Cmd.read(2, 0, 1 << 20)).bytes()).isEqualTo(new byte[1 << 20]);
    }

    @Test
    void theControllerOffersTheSglOfTcpAndNoKeyedOne() {
        Reply identity = rig.connect().admin().ok(Cmd.identify(Opcodes.Identify.CONTROLLER, 0));

        assertThat(identity.data().u32(IdentifyController.SGLS)).isEqualTo(1 | 1 << 20 | 1 << 21);
    }

    @Test
    void ioQueuesAreSpreadOverTheReactorsWhateverTheAdminQueuesDo() {
        for (int i = 0; i < 4; i++) {
            rig.connect().io();
        }

        assertThat(rig.target.controllers().stream()
                        .map(controller -> controller.queues().get(1).reactor()))
                .containsExactlyInAnyOrder(0, 0, 1, 1);
    }

    @Test
    void trafficIsCountedUnderItsTransport() {
        HostQueue io = rig.connect().io();
        io.ok(Cmd.write(1, 0, new byte[8192]));
        io.ok(Cmd.read(1, 0, 512));
        rig.pass(Duration.ZERO);

        TrafficSum tcp = rig.target.trafficOf(TransportType.TCP);
        assertThat(List.of(tcp.commands(), tcp.readBytes(), tcp.writtenBytes())).containsExactly(5L, 512L, 8192L);
        assertThat(rig.target.trafficOf(TransportType.RDMA).commands()).isZero();
    }

    /** The JVM allocates a little while it links and compiles, so this looks for one stretch with no allocation at all. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noCommandAllocates(boolean digests) {
        HostQueue io = rig.connect(Rig.HOST, digests ? PduSocket.Terms.DIGESTS : PduSocket.Terms.PLAIN)
                .io();
        List<Cmd> commands = List.of(
                Cmd.read(1, 0, 4096),
                Cmd.read(1, 0, 1 << 20),
                Cmd.write(1, 0, new byte[4096]).inCapsule(),
                Cmd.write(1, 0, new byte[128 << 10]),
                Cmd.flush(1));
        long least = Long.MAX_VALUE;
        for (int attempt = 0; attempt < 100 && least > 0; attempt++) {
            long before = allocatedByReactors();
            for (int round = 0; round < 5; round++) {
                commands.stream().map(io::submit).toList().forEach(io::await);
            }
            least = Math.min(least, allocatedByReactors() - before);
        }

        assertThat(least).isZero();
    }

    private long allocatedByReactors() {
        return rig.reactorThreads().stream()
                .mapToLong(thread -> THREADS.getThreadAllocatedBytes(thread.threadId()))
                .sum();
    }
}
