package io.nvmeof.badhost;

import static io.nvmeof.badhost.BadHostCases.BAD;
import static io.nvmeof.badhost.BadHostCases.NQN;
import static io.nvmeof.badhost.BadHostCases.OTHER_NQN;
import static io.nvmeof.badhost.BadHostCases.assertLost;
import static io.nvmeof.badhost.BadHostCases.connectAdmin;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.Dial;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.UserHost;
import io.nvmeof.host.Wire;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Service;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Broken hosts on real verbs, while Linux's host verifies its data beside them. */
class BadHostIT extends GuestTest {
    private static final int MAX_QUEUES = 20;
    private static final int MAX_QUEUES_PER_HOST = 8;
    private static final int BUFFER_BYTES = 32 << 10;
    private static final String WAITING_COMMANDS = "nvmeof_buffer_pool_waiting_commands";
    private static final String KEY = "DHHC-1:01:AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh+KfiaR:";

    /** An instance of its own, for its small limits, which saves the shared one two restarts. */
    private final Service target = lab.service(1);

    private final Api targetApi = target.api();

    private Link roce;
    private Link iwarp;
    private UserHost badHost;
    private String goodDisk;
    private Fio.Run goodHost;
    private KernelLog kernelLog;
    private int goodQueues;
    private Map<String, Integer> resourcesAtRest;
    private List<String> filesAtRest;

    @Override
    protected void startService() {
        target.launch(Launch.STANDARD
                .with("NVMEOF_MAX_QUEUES", Integer.toString(MAX_QUEUES))
                .with("NVMEOF_MAX_QUEUES_PER_HOST", Integer.toString(MAX_QUEUES_PER_HOST))
                .with("NVMEOF_BUFFER_POOL_SIZE", "16MiB")
                .with("NVMEOF_REACTOR_CPUS", "0-1"));
    }

    @BeforeAll
    void serveAGoodHost() {
        roce = fabrics.softRoce();
        iwarp = fabrics.softIwarp();
        for (Link link : List.of(roce, iwarp)) {
            for (int number = 2; number <= 4; number++) {
                guest.run("ip address add %s/24 dev %s", address(link, number), link.netdev());
            }
        }
        badHost = new UserHost(lab);
        target.awaitStarted();
        targetApi.listen("any", "0.0.0.0", Connect.PORT);
        targetApi.export(NQN, Backend.memory("16MiB"), Backend.newFile("good", "4MiB"));
        targetApi.export(OTHER_NQN);

        kernelLog = host.markKernelLog();
        var controller = host.connect(roce.address(), NQN);
        goodDisk = controller.disk(2);
        goodQueues = Integer.parseInt(controller.attribute("queue_count"));
        // At a modest rate, which leaves the emulated processors to the cases.
        goodHost = fio.startVerifying(
                goodDisk, "--bsrange=4k-32k", "--iodepth=2", "--rate_iops=40", "--verify_backlog=16");
        // The first of each makes what later ones share.
        badHost.connect(iwarp.address(), BAD, NQN);
        badHost.connect(roce.address(), BAD, NQN);
        disconnectBadHost();
        resourcesAtRest = rdmaResources();
        filesAtRest = target.openFiles();
        assertThat(target.metrics().samples(WAITING_COMMANDS)).isNotEmpty();
    }

    @AfterEach
    void disconnectBadHost() {
        badHost.disconnectAll();
        Wait.until("only the good host's queues are left")
                .pollInterval(Duration.ofMillis(50))
                .until(
                        () -> targetApi
                                .get("/listeners/any")
                                .at("/status/queues")
                                .asInt(),
                        count -> count == goodQueues);
        assertThat(goodHost.job().isRunning()).as(goodHost.job()::err).isTrue();
    }

    @AfterAll
    void theGoodHostIsUnharmedAndNothingLeaks() {
        fio.awaitProgress(goodDisk);
        assertThat(goodHost.stop().bytesRead()).isPositive();
        assertThat(kernelLog.trouble()).isEmpty();
        Wait.until("all is back where it began").untilAsserted(() -> {
            assertThat(rdmaResources())
                    .allSatisfy((kind, count) -> assertThat(count).as(kind).isBetween(1, resourcesAtRest.get(kind)));
            assertThat(target.openFiles()).isEqualTo(filesAtRest);
            assertThat(target.metrics().sum("nvmeof_buffer_pool_used_bytes")).isZero();
            assertThat(targetApi.get("/connections")).hasSize(1);
        });
        assertThat(target.log()).doesNotContain("internal_error");
        assertThat(target.health("live").status()).isEqualTo(200);
    }

    /** Of the whole guest, in which only the target and the bad host make or free any. */
    private Map<String, Integer> rdmaResources() {
        JsonNode devices = Json.parse(guest.run("rdma -j resource show"));
        return Stream.of("pd", "cq", "qp", "cm_id", "mr")
                .collect(Collectors.toMap(
                        kind -> kind,
                        kind -> devices.findValues(kind).stream()
                                .mapToInt(JsonNode::asInt)
                                .sum()));
    }

    private static String address(Link link, int number) {
        return link.address().replaceFirst("\\d+$", Integer.toString(number));
    }

    /** From one of three addresses that are not the good host's. */
    private static Dial dial(Link link, int hostNumber, int queueId) {
        return Dial.queue(link.address(), queueId, HostQueue.ENTRIES).comingFrom(address(link, hostNumber));
    }

    abstract class Cases extends RdmaBadHostCases {
        abstract Link link();

        @Override
        Wire dial(int queueId, int entries) {
            return badHost.dial(BadHostIT.dial(link(), 2, queueId));
        }

        @Override
        void disconnectAll() {
            disconnectBadHost();
        }

        RdmaRejectStatus rejection(ByteBuffer privateData) {
            return badHost.rejection(BadHostIT.dial(link(), 2, 0).withPrivateData(privateData));
        }

        @Test
        void malformedPrivateDataIsRejectedWithItsStatus() {
            assertThat(rejection(HostQueue.privateData(0, 32).put(0, (byte) 1)))
                    .isEqualTo(RdmaRejectStatus.INVALID_RECORD_FORMAT);
            assertThat(rejection(HostQueue.privateData(0xffff, 32))).isEqualTo(RdmaRejectStatus.INVALID_QUEUE_ID);
            assertThat(rejection(HostQueue.privateData(1, 0x10000)))
                    .isEqualTo(RdmaRejectStatus.INVALID_HOST_SEND_QUEUE_SIZE);
            assertThat(rejection(HostQueue.privateData(1, 32).put(4, (byte) 0)))
                    .isEqualTo(RdmaRejectStatus.INVALID_HOST_RECEIVE_QUEUE_SIZE);
        }

        @Test
        void surplusPrivateDataIsIgnored() {
            ByteBuffer mostThatRoceCarries = ByteBuffer.allocate(56)
                    .put(0, HostQueue.privateData(0, 32), 0, 32)
                    .putLong(48, -1);

            new HostQueue(badHost.dial(BadHostIT.dial(link(), 2, 0).withPrivateData(mostThatRoceCarries)))
                    .ok(connectAdmin(BAD, NQN));
        }
    }

    @Nested
    class OverSoftRoce extends Cases {
        @Override
        Link link() {
            return roce;
        }

        @Test
        void missingPrivateDataArrivesAsZerosAndIsRejected() {
            assertThat(rejection(ByteBuffer.allocate(0))).isEqualTo(RdmaRejectStatus.INVALID_HOST_SEND_QUEUE_SIZE);
        }

        @Test
        void aHostThatAllowsNoReadIsRejected() {
            assertThat(badHost.rejection(BadHostIT.dial(roce, 2, 0).withResponderResources(0)))
                    .isEqualTo(RdmaRejectStatus.INVALID_IRD);
        }
    }

    @Nested
    class OverSoftIwarp extends Cases {
        @Override
        Link link() {
            return iwarp;
        }

        @Test
        void shortPrivateDataIsRejected() {
            assertThat(rejection(HostQueue.privateData(0, 32).limit(8)))
                    .isEqualTo(RdmaRejectStatus.INVALID_PRIVATE_DATA_LENGTH);
        }
    }

    @Test
    void nothingRunsBeforeAuthentication() {
        HostIdentity keyed = HostIdentity.named("keyed");
        targetApi.put("/subsystems/" + OTHER_NQN + "/hosts/" + keyed.nqn(), Map.of("dhchapKey", KEY));
        HostQueue admin = openSilently(2, 1).getFirst();
        int id = (int) admin.ok(connectAdmin(keyed, OTHER_NQN)).result() & 0xffff;

        List<Cmd> commands = List.of(
                Cmd.configure(Registers.CC_ENABLE),
                Cmd.getProperty(Registers.CAP),
                Cmd.identify(1, 0),
                Cmd.keepAlive());
        assertThat(BadHostCases.statuses(admin, commands)).containsOnly(Status.AUTHENTICATION_REQUIRED);

        var io = new HostQueue(badHost.dial(dial(roce, 2, 1)));
        assertThat(io.status(Cmd.connect(keyed, OTHER_NQN, id, 1, HostQueue.ENTRIES)))
                .isNotZero();
        assertThat(io.status(Cmd.read(1, 0, 512))).isEqualTo(Status.retryable(Status.COMMAND_SEQUENCE_ERROR));
    }

    private void assertNoResources(int hostNumber) {
        assertThat(badHost.rejection(dial(roce, hostNumber, 0))).isEqualTo(RdmaRejectStatus.NO_RESOURCES);
    }

    private List<HostQueue> openSilently(int hostNumber, int count) {
        return Stream.generate(() -> new HostQueue(badHost.dial(dial(roce, hostNumber, 0))))
                .limit(count)
                .toList();
    }

    private void openAndConnect(int hostNumber, int count) {
        for (int i = 0; i < count; i++) {
            openSilently(hostNumber, 1).getFirst().ok(connectAdmin(BAD, NQN));
        }
    }

    @Test
    void eachLimitOnQueuesRejectsWithItsReason() {
        List<HostQueue> silent = openSilently(2, MAX_QUEUES_PER_HOST);
        assertNoResources(2);

        List<HostQueue> moreSilent = openSilently(3, MAX_QUEUES / 2 - MAX_QUEUES_PER_HOST);
        assertNoResources(4);

        Stream.concat(silent.stream(), moreSilent.stream()).forEach(queue -> queue.ok(connectAdmin(BAD, NQN)));
        openAndConnect(4, MAX_QUEUES / 2 - goodQueues);
        assertNoResources(3);

        Wait.until("each reject has its event")
                .untilAsserted(() -> assertThat(targetApi.get("/events").findValuesAsText("reason"))
                        .containsSubsequence(
                                "the limit of 8 queues from one address is reached",
                                "the limit of 10 queues that have not sent Connect is reached",
                                "the limit of 20 queues is reached"));
    }

    @Test
    @Tag("long")
    void hostsThatFallSilentAreDroppedAndMeanwhileHinderNobody() {
        Wire neverConnects = badHost.dial(dial(roce, 2, 0));
        var deaf = new HostController((id, _) -> badHost.dial(dial(roce, 3, id).withReceives(1)), BAD, NQN);
        // One on each reactor, and each asks for as many buffers as that reactor has.
        List<HostQueue> stalled = List.of(deaf.addIoQueue(), deaf.addIoQueue());
        HostController other =
                new HostController((id, _) -> badHost.dial(dial(roce, 4, id)), HostIdentity.named("other"), NQN);
        List<HostQueue> served = List.of(other.addIoQueue(), other.addIoQueue());
        for (HostQueue queue : stalled) {
            IntStream.range(0, HostQueue.ENTRIES).forEach(_ -> queue.submit(Cmd.read(1, 0, BUFFER_BYTES)));
        }
        Wait.until("the deaf host waits for buffers", () -> waitingCommands() > HostQueue.ENTRIES);

        served.forEach(queue -> queue.ok(Cmd.read(1, 0, BUFFER_BYTES)));
        fio.awaitProgress(goodDisk);
        assertThat(waitingCommands()).as("still waiting").isGreaterThan(HostQueue.ENTRIES);

        assertLost(neverConnects);
        Wait.until("the deaf host is dropped", () -> waitingCommands() == 0);
        stalled.forEach(queue -> assertLost(queue.wire()));
    }

    private double waitingCommands() {
        return target.metrics().sum(WAITING_COMMANDS);
    }

    @Test
    void aFloodOfRefusalsDoesNotFloodTheLog() {
        String nobody = "nqn.2026-01.example:flood";
        int sent = 0;
        for (int round = 0; round < 2; round++) {
            try (HostQueue queue = openSilently(2, 1).getFirst()) {
                List<Cmd> refused = Stream.generate(
                                () -> connectAdmin(BAD, nobody).inCapsule())
                        .limit(200)
                        .toList();
                assertThat(BadHostCases.statuses(queue, refused)).containsOnly(Status.CONNECT_INVALID_PARAMETERS);
                sent += refused.size();
            }
        }

        HostIdentity afterwards = HostIdentity.named("afterwards");
        badHost.connect(roce.address(), afterwards, NQN);

        Wait.until("the log has caught up", () -> target.log().contains(afterwards.nqn()));
        assertThat(target.log().lines().filter(line -> line.contains(nobody)).count())
                .isPositive()
                .isLessThan(sent);
    }
}
