package io.nvmeof.tcp;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.PduSocket;
import io.nvmeof.host.TcpWire;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.LiveRig;
import io.nvmeof.rig.Rig;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.QueueLimits;
import io.nvmeof.transport.WantedListener;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpListenerTest {
    private static final PduSocket.Terms PLAIN = PduSocket.Terms.PLAIN;
    private static final int MAX_QUEUES = 16;
    private static final int MAX_QUEUES_PER_HOST = 6;
    private static final int MAX_SILENT = MAX_QUEUES / 2;

    private final LiveRig rig = new LiveRig(new QueueLimits(MAX_QUEUES, MAX_QUEUES_PER_HOST));

    @BeforeEach
    void serve() {
        rig.serve(rig.namespace(1, rig.newStore()));
    }

    @AfterEach
    void leaveNothingBehind() {
        rig.close();
    }

    private ListenerStatus status(String name) {
        return rig.transport.status().listener(name).orElseThrow();
    }

    private static WantedListener on(String name, String address, int port) {
        return new WantedListener(name, TransportType.TCP, address, port, null, null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFloodOfSilentConnectionsKeepsNoHostOut(boolean greeting) {
        var slow = new HostQueue(new TcpWire(rig.open("127.0.0.2", PLAIN).greet()));
        List<PduSocket> flood = Stream.generate(() -> rig.open(LiveRig.LOOPBACK, PLAIN))
                .map(socket -> greeting ? socket.greet() : socket)
                .limit(20 * MAX_SILENT)
                .toList();

        rig.connect().io().ok(Cmd.read(1, 0, 512));

        try (slow) {
            slow.ok(Cmd.connect(Rig.HOST, Rig.NQN, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES));
            assertThat(flood.subList(0, flood.size() - MAX_SILENT))
                    .allMatch(socket -> socket.receive().isEmpty());
            assertThat(rig.queueCount()).isEqualTo(3);
        }
    }

    @Test
    void silentConnectionsFromManyAddressesDisplaceNoQueueThatAHostHasOpened() {
        HostController controller = rig.connect();
        // Linux opens all its queues before it sends Connect on the first.
        List<HostQueue> opened =
                Stream.generate(() -> new HostQueue(rig.dial(PLAIN))).limit(3).toList();
        List<PduSocket> flood = IntStream.range(2, 2 + 4 * MAX_SILENT)
                .mapToObj(host -> rig.open("127.0.0." + host, PLAIN))
                .toList();
        LiveRig.await(
                "all have been taken",
                () -> rig.reasons(EventType.CONNECT_REFUSED).size() == flood.size() + opened.size() - MAX_SILENT);

        for (int id = 1; id <= opened.size(); id++) {
            opened.get(id - 1).ok(Cmd.connect(Rig.HOST, Rig.NQN, controller.id(), id, HostQueue.ENTRIES));
        }
    }

    @Test
    void aFloodStaysWithinTheDescriptorsThatSocketsMayHave() throws IOException {
        // They are opened first, or they would take the descriptors that the target frees.
        var flood = new ArrayList<SocketChannel>();
        while (flood.size() < 400) {
            flood.add(SocketChannel.open());
        }
        int firstBarred = requireNonNull(new File("/proc/self/fd").list()).length + 40;
        Descriptors few = Stream.iterate(new Descriptors(1), each -> new Descriptors(each.limit() + 1))
                .filter(each -> each.allowsSocket(firstBarred - 1))
                .findFirst()
                .orElseThrow();
        try (var tight = new LiveRig(QueueLimits.DEFAULT, few)) {
            tight.serve(tight.namespace(1, tight.newStore()));
            for (SocketChannel silent : flood) {
                silent.connect(tight.address);
            }

            tight.connect().io().ok(Cmd.read(1, 0, 512));

            assertThat(flood.size() - tight.reasons(EventType.CONNECT_REFUSED).size())
                    .as("connections that are kept")
                    .isLessThan(100);
        } finally {
            for (SocketChannel silent : flood) {
                silent.close();
            }
        }
    }

    @Test
    void aSilentConnectionEndsAtTheDeadlineUnlessItsHostGoesOnOpeningOthers() {
        PduSocket mute = rig.open(LiveRig.LOOPBACK, PLAIN);
        PduSocket first = rig.open(LiveRig.LOOPBACK, PLAIN).greet();
        rig.pass(Duration.ofSeconds(15));
        rig.open(LiveRig.LOOPBACK, PLAIN).greet();

        rig.pass(Duration.ofSeconds(15));
        assertThat(mute.receive()).isEmpty();
        assertThat(rig.reasons(EventType.CONNECT_REFUSED)).containsExactly("no Connect command succeeded within 20 s");

        rig.pass(Duration.ofSeconds(6));
        assertThat(first.receive()).isEmpty();
    }

    @Test
    void aFloodOfConnectionsThatFallSilentAfterACommandKeepsNoHostOut() {
        int most = MAX_QUEUES_PER_HOST / 2;
        for (int i = 0; i < 4 * MAX_QUEUES; i++) {
            assertThat(new HostQueue(rig.dial(PLAIN)).status(Cmd.keepAlive())).isNotZero();
            LiveRig.await("the oldest has made room", () -> rig.queueCount() <= most);
        }

        rig.connect().io().ok(Cmd.read(1, 0, 512));
        assertThat(rig.reasons(EventType.CONNECT_REFUSED))
                .isNotEmpty()
                .allMatch(reason -> reason.startsWith("too many queues"));
    }

    @Test
    void theLimitsOnQueuesHold() {
        HostController controller = rig.connect();
        IntStream.range(1, MAX_QUEUES_PER_HOST).forEach(_ -> controller.addIoQueue());
        var surplus = new HostQueue(rig.dial(PLAIN));

        assertThat(surplus.tryAwait(surplus.submit(Cmd.keepAlive()))).isEmpty();
        LiveRig.await(
                "it is reported",
                () -> rig.reasons(EventType.CONNECT_REFUSED)
                        .contains("the limit of 6 queues from one address is reached"));
        controller.io().ok(Cmd.flush(1));
    }

    @Test
    void aListenerWaitsForItsPortAndForItsAddress() throws IOException {
        List<WantedListener> wanted;
        try (var other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            wanted = List.of(
                    rig.listener(),
                    on("taken", LiveRig.LOOPBACK, other.getLocalPort()),
                    on("absent", "192.0.2.77", 4420),
                    on("nowhere", "fe80::1%absent0", 4420));
            rig.transport.apply(wanted).join();

            assertThat(status("taken").reason()).endsWith("is in use by another listener or process");
            assertThat(status("absent").reason()).isEqualTo("address 192.0.2.77 is not on any network interface");
            assertThat(status("nowhere").state()).isEqualTo(ListenerStatus.State.WAITING);
        }
        rig.transport.apply(wanted).join();

        assertThat(status("taken").reachable()).isTrue();
    }

    @Test
    void aListenerKeepsItsConnectionsUntilItIsRemovedOrMoved() {
        HostQueue io = rig.connect().io();
        rig.transport
                .apply(List.of(new WantedListener(
                        Rig.LISTENER, TransportType.TCP, LiveRig.LOOPBACK, rig.address.getPort(), null, 104)))
                .join();
        io.ok(Cmd.flush(1));
        assertThat(status(Rig.LISTENER).connections()).isEqualTo(2);
        PduSocket silent = rig.open(LiveRig.LOOPBACK, PLAIN).greet();

        rig.transport
                .apply(List.of(on(Rig.LISTENER, "127.0.0.3", rig.address.getPort())))
                .join();

        assertThat(rig.queueCount()).isZero();
        assertThat(silent.receive()).isEmpty();
        assertThat(status(Rig.LISTENER).reachable()).isTrue();
        assertThatThrownBy(() -> rig.open(LiveRig.LOOPBACK, PLAIN)).hasMessageContaining("refused");
    }
}
