package io.nvmeof.tcp;

import static io.nvmeof.rig.Rig.filled;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.PduSocket;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.rig.LiveRig;
import io.nvmeof.rig.LiveRigTest;
import io.nvmeof.transport.StallWatch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a broken peer may do on TCP. Each case ends with a check that a good host is unharmed. */
class TcpFaultsTest extends LiveRigTest {
    private static final HostIdentity BAD = HostIdentity.named("bad");
    private static final byte[] GOOD_DATA = filled(8192, 0x60);
    private static final int ID = 77;
    private static final int INVALID_FIELD = 1;
    private static final int OUT_OF_SEQUENCE = 2;

    private HostQueue good;
    private HostController bad;

    @BeforeEach
    void serveAGoodHost() {
        good = rig.connect().io();
        good.ok(Cmd.write(1, 0, GOOD_DATA));
        bad = rig.connect(BAD, PduSocket.Terms.PLAIN);
    }

    @AfterEach
    void theGoodHostIsUnharmed() {
        assertThat(good.ok(Cmd.read(1, 0, GOOD_DATA.length)).bytes()).isEqualTo(GOOD_DATA);
    }

    private PduSocket badQueue() {
        return LiveRig.socketOf(bad.addIoQueue());
    }

    /** A Write at this block, with its data in the capsule or to be asked for. */
    private static byte[] writeEntry(int block, int bytes, boolean inCapsule) {
        return Struct.allocate(64)
                .u8(0, Opcodes.Nvm.WRITE)
                .u8(1, 0x40)
                .u16(2, ID)
                .u32(4, 1)
                .u32(32, bytes)
                .u8(39, inCapsule ? 0x01 : 0x5a)
                .u64(40, block)
                .u32(48, bytes / 512 - 1)
                .toArray();
    }

    private static Struct edit(byte[] pdu) {
        return new Struct(ByteBuffer.wrap(pdu));
    }

    /** Begins to overwrite the good host's data, and returns the transfer tag. */
    private static int beginWrite(PduSocket socket) {
        socket.send(socket.command(writeEntry(0, 1024, false), new byte[0]));
        Struct ready = socket.receive().orElseThrow().header();
        assertThat(List.of(ready.u8(0), ready.u16(8), ready.u32(12), ready.u32(16)))
                .containsExactly(PduSocket.READY_TO_TRANSFER, ID, 0, 1024);
        return ready.u16(10);
    }

    private static int statusOfResponse(PduSocket socket) {
        PduSocket.Received response = socket.receive().orElseThrow();
        assertThat(response.type()).isEqualTo(PduSocket.RESPONSE);
        return response.header().u16(22) >> 1;
    }

    private static void assertTerminates(PduSocket socket, byte[] sent, int status, int information) {
        socket.send(sent);
        PduSocket.Received answer = socket.receive().orElseThrow();
        assertThat(List.of(
                        answer.type(), answer.header().u16(8), answer.header().u32(10)))
                .containsExactly(PduSocket.TERMINATION, status, information);
        assertThat(sent).startsWith(answer.data());
        assertThat(socket.receive()).isEmpty();
    }

    private void assertInitTerminates(Consumer<Struct> change, int status, int information) {
        PduSocket socket = rig.open(LiveRig.LOOPBACK, PduSocket.Terms.PLAIN);
        byte[] request = socket.initRequest();
        change.accept(edit(request));
        assertTerminates(socket, request, status, information);
    }

    @Test
    void aClientOfAnotherProtocolIsToldAtOnce() {
        for (String greeting :
                List.of("GET / HTTP/1.1\r\n\r\n", "SSH-2.0-OpenSSH\r\n", "\026\003\001\002\000\001\000\001")) {
            assertTerminates(
                    rig.open(LiveRig.LOOPBACK, PduSocket.Terms.PLAIN), greeting.getBytes(US_ASCII), INVALID_FIELD, 0);
        }

        assertThat(rig.reasons(EventType.CONNECT_REFUSED))
                .containsExactly(
                        "the client does not speak NVMe/TCP",
                        "the client does not speak NVMe/TCP",
                        "the client asked for TLS, which this target does not offer");
    }

    @Test
    void aWrongConnectionRequestNamesItsField() {
        assertInitTerminates(request -> request.u8(2, 24), INVALID_FIELD, 2);
        assertInitTerminates(request -> request.u32(4, -1), INVALID_FIELD, 4);
        assertInitTerminates(request -> request.u16(8, 1), 6, 8);
        assertInitTerminates(request -> request.u8(10, 32), INVALID_FIELD, 10);
        assertInitTerminates(request -> request.u8(0, 4), OUT_OF_SEQUENCE, 0);
        PduSocket twice = rig.open(LiveRig.LOOPBACK, PduSocket.Terms.PLAIN).greet();
        assertTerminates(twice, twice.initRequest(), OUT_OF_SEQUENCE, 0);
    }

    @ParameterizedTest
    @CsvSource({"0,5,1,0", "0,255,1,0", "1,1,1,1", "1,2,1,1", "2,24,1,2", "3,8,1,3", "3,73,1,3", "5,17,5,0", "7,255,5,0"
    })
    void aWrongByteInACommandsHeaderEndsItsConnection(int offset, int value, int status, int information) {
        PduSocket socket = badQueue();
        byte[] pdu = socket.command(writeEntry(0, 1024, true), filled(1024, 0xbd));

        assertTerminates(socket, edit(pdu).u8(offset, value).toArray(), status, information);
        assertThat(rig.reasons(EventType.PROTOCOL_ERROR)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"8,78,1,8", "10,100,1,10", "12,4,1,12", "13,3,4,0", "15,255,4,0", "16,1,1,16", "1,4,1,1"})
    void aWrongByteInTheHeaderOfDataEndsItsConnection(int offset, int value, int status, int information) {
        PduSocket socket = badQueue();
        byte[] pdu = socket.hostData(ID, beginWrite(socket), 0, filled(512, 0xbd), false);

        assertTerminates(socket, edit(pdu).u8(offset, value).toArray(), status, information);
    }

    @Test
    void dataThatWasNotAskedForOrComesTwiceEndsItsConnection() {
        PduSocket unasked = badQueue();
        assertTerminates(unasked, unasked.hostData(ID, 0, 0, filled(512, 0xbd), true), OUT_OF_SEQUENCE, 0);

        PduSocket repeating = badQueue();
        byte[] firstHalf = repeating.hostData(ID, beginWrite(repeating), 0, filled(512, 0xbd), false);
        repeating.send(firstHalf);
        assertTerminates(repeating, firstHalf, INVALID_FIELD, 12);
    }

    @Test
    void aWrongHeaderDigestEndsItsConnection() {
        PduSocket socket =
                LiveRig.socketOf(rig.connect(BAD, PduSocket.Terms.DIGESTS).io());
        Struct pdu = edit(socket.command(writeEntry(100, 512, true), filled(512, 0xbd)));

        assertTerminates(socket, pdu.u8(8 + 40, 0).toArray(), 3, pdu.u32(72));
    }

    @Test
    void damagedDataFailsItsCommandForARetryAndIsNotWritten() {
        HostQueue io = rig.connect(BAD, PduSocket.Terms.DIGESTS).io();
        PduSocket socket = LiveRig.socketOf(io);
        socket.send(edit(socket.command(writeEntry(0, 512, true), filled(512, 0xbd)))
                .u8(200, 0)
                .toArray());
        assertThat(statusOfResponse(socket)).isEqualTo(0x22);

        int tag = beginWrite(socket);
        socket.send(edit(socket.hostData(ID, tag, 0, filled(512, 0xbd), false))
                .u8(200, 0)
                .toArray());
        socket.send(socket.hostData(ID, tag, 512, filled(512, 0xbd), true));
        assertThat(statusOfResponse(socket)).isEqualTo(0x22);

        io.ok(Cmd.write(1, 100, filled(512, 1)));
        assertThat(rig.transport.totals().damagedData()).isEqualTo(2);
    }

    @Test
    void aHostsOwnTerminationRequestIsReported() {
        PduSocket socket = badQueue();
        socket.send(Struct.allocate(24).u8(0, 2).u8(2, 24).u32(4, 24).u16(8, 3).toArray());

        assertThat(socket.receive()).isEmpty();
        assertThat(rig.reasons(EventType.PROTOCOL_ERROR))
                .containsExactly("the host ended the connection with fatal error status 3");
    }

    @Test
    void aPduThatEndsAtAnyByteWritesNothingAndLeavesNothing() {
        byte[] write = rig.open(LiveRig.LOOPBACK, PduSocket.Terms.DIGESTS)
                .command(writeEntry(0, 512, true), filled(512, 0xbd));
        int queuesBefore = rig.queueCount();
        for (int cut = 0; cut < write.length; cut++) {
            try (HostController controller = rig.connect(BAD, PduSocket.Terms.DIGESTS);
                    PduSocket greeting = rig.open(LiveRig.LOOPBACK, PduSocket.Terms.PLAIN)) {
                PduSocket socket = LiveRig.socketOf(controller.io());
                socket.send(Arrays.copyOf(write, cut));
                socket.endSending();
                greeting.send(Arrays.copyOf(greeting.initRequest(), cut % 128));
                greeting.endSending();

                assertThat(socket.receive()).isEmpty();
                assertThat(greeting.receive()).isEmpty();
            }
        }

        LiveRig.await("their queues are gone", () -> rig.queueCount() == queuesBefore);
    }

    @Test
    void aConnectionThatSendsOneByteAtATimeIsServed() {
        PduSocket socket = rig.open(LiveRig.LOOPBACK, PduSocket.Terms.DIGESTS);
        Consumer<byte[]> drip = pdu -> {
            for (byte each : pdu) {
                socket.send(new byte[] {each});
                LockSupport.parkNanos(100_000);
            }
        };
        drip.accept(socket.initRequest());
        socket.awaitGreeting();
        drip.accept(socket.command(writeEntry(0, 512, true), filled(512, 0xbd)));

        assertThat(statusOfResponse(socket)).isEqualTo(Status.retryable(Status.COMMAND_SEQUENCE_ERROR));
    }

    @Test
    void moreCommandsThanAnyQueueHoldsEndTheirConnection() {
        PduSocket socket = badQueue();
        store.hold(true);
        byte[] write = socket.command(writeEntry(100, 512, true), filled(512, 0xbd));
        IntStream.range(0, QueueMemory.MAX_REQUESTS).forEach(_ -> socket.send(write));

        assertTerminates(socket, write, OUT_OF_SEQUENCE, 0);
        assertThat(store.held()).isEqualTo(QueueMemory.MAX_REQUESTS);
    }

    @Test
    void aHostThatStopsReadingDelaysNoOtherFromItsAddressAndIsDropped() {
        List<HostQueue> deaf = List.of(bad.addIoQueue(), bad.addIoQueue());
        byte[] read =
                edit(writeEntry(0, 1 << 20, false)).u8(0, Opcodes.Nvm.READ).toArray();
        for (HostQueue queue : deaf) {
            PduSocket socket = LiveRig.socketOf(queue);
            IntStream.range(0, 100).forEach(_ -> socket.send(socket.command(read, new byte[0])));
        }
        LiveRig.await(
                "it waits on each reactor",
                () -> rig.reactors.all().stream()
                        .allMatch(reactor -> reactor.pool().waiting() > 50));
        int queuesBefore = rig.queueCount();

        good.ok(Cmd.read(1, 0, 1 << 20));
        rig.pass(StallWatch.DEADLINE.minusSeconds(1));
        assertThat(rig.queueCount()).isEqualTo(queuesBefore);

        LiveRig.await("it is dropped", () -> {
            rig.pass(StallWatch.DEADLINE);
            return rig.queueCount() == queuesBefore - 2;
        });
        assertThat(rig.usedBufferBytes()).isZero();
    }

    @Test
    void aPeerThatDiscoversUnderManyNamesLeavesBuffersForTheAdminCommandsOfOthers() {
        int names = 24;
        int depth = 120;
        byte[] owingData = edit(writeEntry(0, 4096, false))
                .u8(0, Opcodes.FABRICS)
                .u32(4, Opcodes.Fabrics.AUTHENTICATION_SEND)
                .u32(40, 0xe9_01_01_00)
                .u32(44, 4096)
                .toArray();
        List<PduSocket> sockets = IntStream.range(0, names)
                .mapToObj(name -> new HostController(
                        (_, _) -> rig.dial("127.0.0.2", PduSocket.Terms.PLAIN),
                        HostIdentity.named("n" + name),
                        ConnectData.DISCOVERY_NQN))
                .map(discovery -> LiveRig.socketOf(discovery.admin()))
                .toList();
        for (PduSocket socket : sockets) {
            IntStream.range(0, depth).forEach(_ -> socket.send(socket.command(owingData, new byte[0])));
        }
        LiveRig.await(
                "each has a buffer or waits for one",
                () -> rig.reactors.all().stream()
                                .mapToLong(reactor -> reactor.pool().waiting()
                                        + reactor.pool().usedBytes() / 4096)
                                .sum()
                        == (long) names * depth);

        rig.connect().admin().ok(Cmd.identify(Opcodes.Identify.CONTROLLER, 0));
    }

    @Test
    void aWriteThatItsHostGaveUpWhileTheTargetStoodStillIsNotCarriedOut() {
        PduSocket patient = badQueue();
        PduSocket givenUp = badQueue();
        // With an answer unread, its close is an end and then a reset, as a Linux host's is.
        givenUp.send(givenUp.command(writeEntry(100, 512, true), filled(512, 1)));
        LiveRig.await("it is answered", () -> givenUp.hasNews(Duration.ZERO));
        int queuesBefore = rig.queueCount();

        rig.standStill(Duration.ofSeconds(10), () -> {
            givenUp.send(givenUp.command(writeEntry(0, 512, true), filled(512, 0xbd)));
            givenUp.close();
            patient.send(patient.command(writeEntry(100, 512, true), filled(512, 1)));
        });

        assertThat(statusOfResponse(patient)).isZero();
        LiveRig.await("its queue is gone", () -> rig.queueCount() == queuesBefore - 1);
    }

    @Test
    void aTransferThatIsLeftUnfinishedEndsAtTheDeadline() {
        PduSocket owingData = badQueue();
        beginWrite(owingData);
        HostQueue halfway = bad.addIoQueue();
        PduSocket inHeader = LiveRig.socketOf(halfway);
        inHeader.send(new byte[] {4, 0, 72});
        good.ok(Cmd.flush(1));
        int queuesBefore = rig.queueCount();

        rig.pass(StallWatch.DEADLINE.minusSeconds(1));
        assertThat(rig.queueCount()).isEqualTo(queuesBefore);
        LiveRig.await("both are dropped", () -> {
            rig.pass(Duration.ofSeconds(2));
            return rig.queueCount() == queuesBefore - 2;
        });
        assertThat(owingData.receive()).isEmpty();
        assertThat(inHeader.receive()).isEmpty();
    }
}
