package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.auth.Credentials;
import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.Dhchap;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import io.nvmeof.rig.RigWire;
import io.nvmeof.transport.QueueLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host that opens all its I/O queues before it connects the first, and sends no keep-alive meanwhile. */
class SlowSetUpTest extends RigTest {
    private static final int QUEUES = TargetLimits.MAX_IO_QUEUES;
    private static final Cmd KEEP_ALIVE_OF_5_S = Cmd.setFeature(Opcodes.Feature.KEEP_ALIVE_TIMER, 5000);
    private static final Duration STEP = Duration.ofMillis(500);

    private static HostController askFor(Rig rig, int queues) {
        HostController controller = rig.connect();
        controller.admin().ok(KEEP_ALIVE_OF_5_S);
        controller.admin().ok(Cmd.setFeature(Opcodes.Feature.NUMBER_OF_QUEUES, (queues - 1) * 0x1_0001));
        return controller;
    }

    private static List<HostQueue> open(Rig rig, int count, Duration each) {
        var queues = new ArrayList<HostQueue>();
        for (int id = 1; id <= count; id++) {
            queues.add(rig.queue(id));
            rig.pass(each);
        }
        return queues;
    }

    private static Cmd connect(int controllerId, int queueId) {
        return Cmd.connect(Rig.HOST, Rig.NQN, controllerId, queueId, HostQueue.ENTRIES);
    }

    @ParameterizedTest(name = "iWARP: {0}")
    @ValueSource(booleans = {false, true})
    void aHostThatTakesAMinuteToOpenItsQueuesGetsItsDisk(boolean iwarp) {
        try (var own = new Rig(iwarp, QueueLimits.DEFAULT)) {
            own.serve(own.namespace(1, own.newStore()));
            HostController controller = askFor(own, QUEUES);

            List<HostQueue> queues = open(own, QUEUES, STEP);
            for (int id = 1; id <= QUEUES; id++) {
                queues.get(id - 1).ok(connect(controller.id(), id));
            }
            own.pass(Duration.ofSeconds(5));

            queues.getFirst().ok(Cmd.write(1, 0, Rig.filled(512, 7)));
            assertThat(queues)
                    .allSatisfy(queue ->
                            assertThat(queue.ok(Cmd.read(1, 0, 512)).bytes()).containsOnly(7));
        }
    }

    @Test
    void aHostSetsUpSeveralLargeControllersAtOnce() {
        List<HostController> controllers =
                Stream.generate(() -> askFor(rig, QUEUES)).limit(3).toList();
        List<HostQueue> queues = new ArrayList<>();
        controllers.forEach(_ -> queues.addAll(open(rig, QUEUES, Duration.ZERO)));

        for (int i = 0; i < queues.size(); i++) {
            queues.get(i).ok(connect(controllers.get(i / QUEUES).id(), i % QUEUES + 1));
        }

        assertThat(rig.queues.connected(TransportType.RDMA)).isEqualTo(controllers.size() * (QUEUES + 1));
    }

    @Test
    void queuesWaitWhileThoseBeforeThemAuthenticate() {
        DhchapKey key = DhchapKey.parse(Dhchap.keyText(1, 32, 1));
        var credentials = new Credentials(List.of(new Credentials.Keys(key, null, null)), null, null);
        rig.apply(Rig.subsystem(Map.of(Rig.HOST.nqn(), credentials), Rig.inGroupOne(namespace)));
        HostQueue admin = rig.queue(0);
        int controllerId =
                (int) admin.ok(connect(ConnectData.ANY_CONTROLLER, 0)).result() & 0xffff;
        new Dhchap(admin, Rig.HOST.nqn(), Rig.NQN).authenticate(key);
        admin.ok(Cmd.configure(Registers.CC_ENABLE));
        admin.ok(KEEP_ALIVE_OF_5_S);

        List<HostQueue> queues = open(rig, 4, STEP);
        for (int id = 1; id <= queues.size(); id++) {
            queues.get(id - 1).ok(connect(controllerId, id));
            rig.pass(Duration.ofSeconds(15));
            new Dhchap(queues.get(id - 1), Rig.HOST.nqn(), Rig.NQN).authenticate(key);
        }

        queues.forEach(queue -> queue.ok(Cmd.read(1, 0, 512)));
    }

    @Test
    void aHostThatStallsHalfwayLosesItsQueuesAndItsController() {
        askFor(rig, QUEUES);
        open(rig, 64, STEP);
        assertThat(rig.queues.connected(TransportType.RDMA)).isEqualTo(65);

        rig.pass(TargetLimits.CONNECT_DEADLINE.plusSeconds(1));

        assertThat(rig.queues.connected(TransportType.RDMA)).isZero();
        assertThat(rig.reasons(EventType.CONTROLLER_DISCONNECTED)).containsExactly("no keep-alive came for 10000 ms");
    }

    @Test
    void openingQueuesWithoutEndKeepsNothingForEver() {
        HostController controller = askFor(rig, QUEUES);
        Duration each = Duration.ofSeconds(15);
        List<HostQueue> queues = open(rig, (int) TargetLimits.SET_UP_DEADLINE.dividedBy(each) - 1, each);
        assertThat(rig.queues.connected(TransportType.RDMA)).isEqualTo(queues.size() + 1);

        open(rig, 2, each);

        assertThat(controller.admin().wire().isConnected()).isFalse();
        assertThat(Rig.wireOf(queues.getFirst()).closeReason()).contains("within 300 s");
    }

    @Test
    void aSetUpRenewsNoOtherHostNoAdminQueueAndNoControllerThatHasItsQueues() throws Exception {
        HostController complete = askFor(rig, 1);
        complete.io();
        RigWire otherHost = rig.request(HostQueue.privateData(1, HostQueue.ENTRIES), "192.0.2.9");
        HostQueue admin = rig.queue(0);

        List<HostQueue> queues = open(rig, 5, Duration.ofSeconds(5));

        assertThat(List.of(complete.admin().wire(), otherHost, admin.wire())).noneMatch(wire -> wire.isConnected());
        assertThat(queues).allMatch(queue -> queue.wire().isConnected());
    }
}
