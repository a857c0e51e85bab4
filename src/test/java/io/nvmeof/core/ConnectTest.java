package io.nvmeof.core;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Reply;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectTest extends RigTest {
    private static final HostIdentity STRANGER = HostIdentity.named("stranger");

    private Reply connectAdmin(HostIdentity host, String nqn) {
        return rig.queue(0).call(Cmd.connect(host, nqn, ConnectData.ANY_CONTROLLER, 0, 32));
    }

    @Test
    void onlyAnAllowedHostOnAnAllowedListenerGetsIn() {
        rig.apply(
                Rig.subsystem(Rig.NQN, Set.of(Rig.HOST.nqn()), null),
                Rig.subsystem("elsewhere", Set.of(), Set.of("other")));

        assertThat(connectAdmin(Rig.HOST, Rig.NQN).status()).isZero();
        assertThat(connectAdmin(STRANGER, Rig.NQN).status()).isEqualTo(Status.CONNECT_INVALID_HOST);
        assertThat(connectAdmin(Rig.HOST, "elsewhere").status())
                .isEqualTo(Status.retryable(Status.CONNECT_INVALID_PARAMETERS));
        assertThat(connectAdmin(Rig.HOST, "unknown").result()).isEqualTo(1 << 16 | ConnectData.SUBNQN);
        assertThat(connectAdmin(new HostIdentity("x".repeat(224), STRANGER.id()), Rig.NQN)
                        .result())
                .isEqualTo(1 << 16 | ConnectData.HOSTNQN);
        assertThat(rig.reasons(EventType.CONNECT_REFUSED)).hasSize(4);
    }

    @Test
    void aHostWithoutAnNqnGetsOnlyWhatAnyHostGets() {
        var anonymous = new HostIdentity("", STRANGER.id());
        var namespaces = new Namespaces(List.of(
                new Namespaces.Member(namespace, 1, null, null),
                new Namespaces.Member(rig.namespace(2, rig.newStore()), 1, Set.of(Rig.HOST.nqn()), null)));
        rig.apply(Rig.subsystem(Map.of(), namespaces), Rig.subsystem("closed", Set.of(Rig.HOST.nqn()), null));

        HostQueue io = rig.connect(anonymous, Rig.NQN).io();
        HostQueue discovery = rig.connect(anonymous, ConnectData.DISCOVERY_NQN).admin();

        io.ok(Cmd.read(1, 0, 512));
        assertThat(io.status(Cmd.read(2, 0, 512))).isEqualTo(Status.INVALID_NAMESPACE);
        assertThat(discovery.ok(Cmd.log(Opcodes.Log.DISCOVERY, 0, 4096)).bytes())
                .asString(US_ASCII)
                .contains(Rig.NQN)
                .doesNotContain("closed");
        assertThat(connectAdmin(anonymous, "closed").status()).isEqualTo(Status.CONNECT_INVALID_HOST);
    }

    @Test
    void onlyItsOwnHostsAreToldToRetryASubsystemThatIsOnNoListener() {
        rig.apply(Rig.subsystem(Rig.NQN, Set.of(Rig.HOST.nqn()), Set.of()));

        assertThat(connectAdmin(Rig.HOST, Rig.NQN).status() & Status.DO_NOT_RETRY)
                .isZero();
        assertThat(connectAdmin(STRANGER, Rig.NQN).status()).isEqualTo(Status.CONNECT_INVALID_PARAMETERS);
    }

    @Test
    void anIoQueueJoinsOnlyItsOwnHostsController() {
        HostController controller = rig.connect();
        controller.io();
        int passing = Status.retryable(Status.CONNECT_INVALID_PARAMETERS);

        for (HostIdentity other : List.of(
                new HostIdentity(STRANGER.nqn(), Rig.HOST.id()), new HostIdentity(Rig.HOST.nqn(), STRANGER.id()))) {
            assertThat(rig.queue(2).status(Cmd.connect(other, Rig.NQN, controller.id(), 2, 32)))
                    .isEqualTo(passing);
        }
        assertThat(rig.queue(2).status(Cmd.connect(Rig.HOST, Rig.NQN, controller.id() + 1, 2, 32)))
                .isEqualTo(passing);
        assertThat(rig.queue(1).status(Cmd.connect(Rig.HOST, Rig.NQN, controller.id(), 1, 32)))
                .isEqualTo(Status.retryable(Status.COMMAND_SEQUENCE_ERROR));
        assertThat(rig.queue(2).status(Cmd.connect(Rig.HOST, Rig.NQN, controller.id(), 3, 32)))
                .isEqualTo(Status.CONNECT_INVALID_PARAMETERS);
    }

    @Test
    void commandsMustComeInOrder() {
        HostQueue admin = rig.queue(0);
        int notYet = Status.retryable(Status.COMMAND_SEQUENCE_ERROR);
        assertThat(admin.status(Cmd.getProperty(Registers.CAP))).isEqualTo(Status.COMMAND_SEQUENCE_ERROR);
        assertThat(rig.queue(1).status(Cmd.read(1, 0, 512))).isEqualTo(notYet);

        int id = (int) admin.ok(Cmd.connect(Rig.HOST, Rig.NQN, ConnectData.ANY_CONTROLLER, 0, 32))
                .result();
        assertThat(admin.status(Cmd.identify(Opcodes.Identify.CONTROLLER, 0))).isEqualTo(notYet);
        assertThat(rig.queue(1).status(Cmd.connect(Rig.HOST, Rig.NQN, id, 1, 32)))
                .isEqualTo(notYet);
        assertThat(admin.status(Cmd.connect(Rig.HOST, Rig.NQN, ConnectData.ANY_CONTROLLER, 0, 32)))
                .isEqualTo(Status.COMMAND_SEQUENCE_ERROR);
    }

    @Test
    void aFullRangeOfControllerIdsIsAPassingCondition() {
        List<HostController> all = Stream.generate(rig::connect).limit(100).toList();
        assertThat(all.stream().map(HostController::id)).doesNotHaveDuplicates().allMatch(id -> id >= 1 && id <= 100);
        assertThat(connectAdmin(Rig.HOST, Rig.NQN).status()).isEqualTo(Status.CONNECT_CONTROLLER_BUSY);

        all.get(41).close();
        assertThat(rig.connect().id()).isEqualTo(all.get(41).id());
    }

    @Test
    void aHostTakenOffTheListLosesEveryQueueAndTheOthersNone() {
        HostController staying = rig.connect();
        HostController leaving = rig.connect(STRANGER, Rig.NQN);
        List<HostQueue> queues = List.of(leaving.admin(), leaving.addIoQueue(), leaving.addIoQueue());

        rig.apply(Rig.subsystem(Rig.NQN, Set.of(Rig.HOST.nqn()), null, namespace));

        assertThat(queues).noneMatch(queue -> queue.wire().isConnected());
        assertThat(staying.io().status(Cmd.read(1, 0, 512))).isZero();
        assertThat(rig.reasons(EventType.CONTROLLER_DISCONNECTED)).containsExactly("the host is no longer allowed");
    }

    @Test
    void aResetClosesTheIoQueuesAndAShutdownFlushes() {
        HostController controller = rig.connect();
        HostQueue admin = controller.admin();
        controller.io().ok(Cmd.write(1, 0, new byte[512]));

        admin.ok(Cmd.configure(0));
        assertThat(admin.ok(Cmd.getProperty(Registers.CSTS)).result()).isZero();
        assertThat(controller.io().wire().isConnected()).isFalse();

        admin.ok(Cmd.configure(Registers.CC_ENABLE));
        store.hang(true);
        admin.ok(Cmd.configure(Registers.CC_ENABLE | 1 << 14));
        assertThat(admin.ok(Cmd.getProperty(Registers.CSTS)).result()).isEqualTo(0b0101);
        store.release();
        assertThat(admin.ok(Cmd.getProperty(Registers.CSTS)).result()).isEqualTo(0b1001);
        assertThat(store.history()).containsExactly("WRITE", "FLUSH");
    }
}
