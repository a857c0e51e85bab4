package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.catalog.HostDirectory;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.limit.RateLimit;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Limits under the rig's clock, with each host's queues on two reactors. */
class LimitsTest extends RigTest {
    private static final Cmd READ = Cmd.read(1, 0, 4096);
    private static final HostIdentity OTHER = HostIdentity.named("other");
    private static final long STEP_NANOS = 1_000_000;

    /** Keeps a number of commands outstanding on each of two queues. */
    private static final class Load {
        final HostController host;
        final Cmd command;
        final Map<HostQueue, List<Integer>> sent = new LinkedHashMap<>();
        int done;

        Load(HostController host, Cmd command, int depth) {
            this.host = host;
            this.command = command;
            for (HostQueue queue : List.of(host.addIoQueue(), host.addIoQueue())) {
                sent.put(
                        queue,
                        new ArrayList<>(Stream.generate(() -> queue.submit(command))
                                .limit(depth)
                                .toList()));
            }
        }

        void refill() {
            sent.forEach((queue, ids) -> ids.replaceAll(id -> {
                if (!queue.isAnswered(id)) {
                    return id;
                }
                assertThat(queue.await(id).status()).isEqualTo(Status.SUCCESS);
                done++;
                return queue.submit(command);
            }));
        }
    }

    private void limit(RateLimit ofHost, RateLimit ofNamespace) {
        rig.apply(Rig.subsystem(
                new HostDirectory.Host(Set.of(), null, false, ofHost),
                new Namespaces(List.of(new Namespaces.Member(namespace, 1, null, ofNamespace)))));
    }

    private void run(int millis, Load... loads) {
        for (int i = 0; i < millis; i++) {
            rig.pass(Duration.ofMillis(1), STEP_NANOS);
            Stream.of(loads).forEach(Load::refill);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1000,,8,2000",
        "1000,,1,2000",
        "10,,8,20",
        ",2048000,8,1000",
        "1000,2048000,8,1000",
        "200,2048000,8,400"
    })
    void aHostGetsItsRateOverAllReactors(Integer iops, Long bytesPerSecond, int depth, int inTwoSeconds) {
        limit(new RateLimit(iops, bytesPerSecond), null);
        var load = new Load(rig.connect(), READ, depth);

        run(2000, load);

        assertThat(rig.target.controllers().getFirst().queues().stream()
                        .skip(1)
                        .map(ControllerStatus.QueueStatus::reactor))
                .doesNotHaveDuplicates();
        assertThat(load.done).isCloseTo(inTwoSeconds, Percentage.withPercentage(5));
    }

    @Test
    void hostsShareANamespacesLimitAndOneThatWaitsForItsOwnTakesNoMoreOfIt() {
        limit(new RateLimit(100, null), new RateLimit(1000, null));
        var slow = new Load(rig.connect(), READ, 8);
        var other = new Load(rig.connect(OTHER, Rig.NQN), READ, 8);

        run(2000, slow, other);

        assertThat(slow.done).isCloseTo(200, Percentage.withPercentage(5));
        assertThat(other.done).isCloseTo(1800, Percentage.withPercentage(5));
    }

    @Test
    void waitingCommandsHoldNoBufferAndDelayNeitherAKeepAliveNorAnotherHost() {
        limit(new RateLimit(1, null), null);
        var load = new Load(rig.connect(), Cmd.read(1, 0, 128 << 10), 8);
        run(10, load);

        assertThat(load.done).isOne();
        assertThat(rig.usedBufferBytes()).isZero();
        load.host.admin().ok(Cmd.keepAlive());
        rig.connect(OTHER, Rig.NQN).io().ok(READ);
    }

    @Test
    void waitingCommandsGoOnOnceTheLimitIsLifted() {
        limit(new RateLimit(1, null), null);
        var load = new Load(rig.connect(), READ, 8);
        rig.settle();

        limit(null, null);
        rig.pass(Duration.ofMillis(500));
        load.refill();

        assertThat(load.done).isEqualTo(16);
    }

    @Test
    void whatCannotHaveItsTurnBeforeTheHostsTimeOutIsHandedBackLate() {
        limit(new RateLimit(1, null), null);
        HostQueue io = rig.connect().io();
        List<Integer> ids = Stream.generate(() -> io.submit(READ)).limit(30).toList();

        rig.pass(Duration.ofSeconds(19));
        assertThat(io.isAnswered(ids.getLast())).isFalse();
        rig.pass(Duration.ofSeconds(2));

        assertThat(ids.stream().map(id -> io.await(id).status()))
                .filteredOn(status -> status != Status.SUCCESS)
                .hasSize(9)
                .containsOnly(Status.INTERNAL_PATH_ERROR);
    }

    @Test
    void theTurnsOfAClosedQueueAreGivenBackAndItsWritesNeverLand() {
        limit(new RateLimit(1, null), null);
        var load = new Load(rig.connect(), Cmd.write(1, 0, Rig.filled(512, 1)).inCapsule(), 8);
        rig.settle();

        load.host.close();
        rig.pass(Duration.ofSeconds(1));

        rig.connect().io().ok(READ);
        rig.pass(Duration.ofSeconds(20));
        assertThat(store.history()).containsExactly("WRITE", "READ");
    }

    @Test
    void aWriteThatWaitsLongDoesNotLandOnANewerOneFromAnotherPath() {
        limit(new RateLimit(1, null), null);
        HostQueue old = rig.connect().io();
        old.ok(READ);
        old.submit(Cmd.write(1, 0, Rig.filled(512, 1)).inCapsule());
        rig.pass(Duration.ofMillis(750));

        HostQueue other = rig.connect(OTHER, Rig.NQN).io();
        other.submit(Cmd.write(1, 0, Rig.filled(512, 2)));
        rig.pass(Duration.ofSeconds(1));

        assertThat(other.ok(Cmd.read(1, 0, 512)).bytes()).containsOnly(2);
    }

    @Test
    void aSuspensionAnswersWhatWaitsWithAPathStatus() {
        var limit = new RateLimit(1, null);
        limit(limit, null);
        HostQueue io = rig.connect().io();
        io.ok(READ);
        int waiting = io.submit(READ);
        rig.settle();

        rig.apply(Rig.subsystem(new HostDirectory.Host(Set.of(), null, true, limit), Rig.inGroupOne(namespace)));
        rig.pass(Duration.ofMillis(250));

        assertThat(io.await(waiting).status()).isEqualTo(Status.ANA_INACCESSIBLE);
    }
}
