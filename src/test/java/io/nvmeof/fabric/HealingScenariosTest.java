package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.fabric.SimulatedKernel.CmId;
import io.nvmeof.fabric.SimulatedKernel.Nic;
import io.nvmeof.fabric.SimulatedKernel.Removal;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.sys.rdma.AsyncEvent;
import io.nvmeof.sys.rdma.ConnectionManager.Service;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.WantedListener;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults that soft devices cannot produce, one at a time, with what the operator is told of each. */
class HealingScenariosTest {
    private static final InetAddress ADDRESS = InetAddress.ofLiteral("192.0.2.1");
    private static final WantedListener BOUND =
            new WantedListener("main", TransportType.RDMA, "192.0.2.1", 4420, null, null);

    private final SimulatedFabric fabric = new SimulatedFabric(new Random(1), true);
    private final SimulatedKernel kernel = fabric.kernel;
    private final Nic nic = kernel.nics.getFirst();

    @BeforeEach
    void listen() {
        kernel.addDevice(nic);
        kernel.placeAddress(ADDRESS, nic);
        fabric.loop.open();
        apply(BOUND);
        fabric.events.clear();
    }

    @AfterEach
    void nothingIsLeft() {
        fabric.stop();
    }

    @Test
    void aDisassociatedDeviceIsFreedAndItsSuccessorServes() {
        CmId connection = connect();
        SimulatedDataPath.Queue queue = connection.queue;
        SimulatedKernel.Device old = nic.device;

        kernel.removeDevice(nic, Removal.DISASSOCIATE);
        fabric.settle();

        assertThat(kernel.ids).isEmpty();
        assertThat(old.held).isFalse();
        assertThat(queue.stopReason).startsWith("RDMA device roce0 ");
        assertThat(listener().reason()).isEqualTo("RDMA device roce0 was removed and has not returned");

        kernel.addDevice(nic);
        fabric.settle();

        assertThat(connect().accepted).isTrue();
        assertThat(fabric.loop.status().lostDevices()).isEmpty();
        assertThat(fabric.loop.totals().rebinds()).isOne();
        assertThat(eventTypes())
                .containsExactly(
                        EventType.DEVICE_REMOVED,
                        EventType.LISTENER_WAITING,
                        EventType.DEVICE_ADDED,
                        EventType.LISTENER_LISTENING);
    }

    @Test
    void aDeviceThatFailsButStaysIsShownAndNotUsed() {
        kernel.failDevice(nic);
        fabric.settle();

        assertThat(device().state()).isEqualTo(DeviceStatus.State.FAILED);
        assertThat(device().reason()).isEqualTo("RDMA device roce0 reported a fatal error");
        assertThat(listener().state()).isEqualTo(ListenerStatus.State.WAITING);
        assertThat(listener().reason()).isEqualTo(device().reason());
    }

    @Test
    void aLostCompletionQueueCostsTheDevicesConnectionsAndNoMore() {
        CmId before = connect();

        kernel.overflowCompletionQueue(nic);
        fabric.settle();

        assertThat(kernel.ids).doesNotContain(before);
        assertThat(connect().accepted).isTrue();
    }

    @Test
    void aDeviceThatFailsAPollIsSetUpAgainAtOnce() {
        CmId before = connect();

        kernel.failPoll(nic);
        fabric.runFor(Duration.ofMillis(1));

        assertThat(kernel.ids).doesNotContain(before);
        assertThat(fabric.events.getFirst().reason())
                .isEqualTo("RDMA device roce0 is set up again, as a poll of its completions failed with -2");
        assertThat(connect().accepted).isTrue();
    }

    @Test
    void aDeviceThatFailsAgainAtOnceRestsAndSaysWhy() {
        kernel.failPoll(nic);
        fabric.runFor(Duration.ofMillis(1));
        fabric.events.clear();

        kernel.failPoll(nic);
        fabric.runFor(Duration.ofMillis(1));

        assertThat(eventTypes()).doesNotContain(EventType.DEVICE_REMOVED);
        assertThat(device().state()).isEqualTo(DeviceStatus.State.UNUSABLE);
        assertThat(listener().reason()).contains("will be set up again, as a poll");
        fabric.settle();
        assertThat(connect().accepted).isTrue();
    }

    @Test
    void aDeviceThatCannotBeSetUpSaysWhyAndIsTriedAgain() {
        fabric.transport.attachFailure = "raise the memlock limit";
        kernel.removeDevice(nic, Removal.CM_FIRST);
        kernel.addDevice(nic);
        fabric.settle();

        assertThat(device().state()).isEqualTo(DeviceStatus.State.UNUSABLE);
        assertThat(listener().state()).isEqualTo(ListenerStatus.State.WAITING);
        assertThat(listener().reason()).isEqualTo("RDMA device roce0 cannot be set up: raise the memlock limit");
        assertThat(connect().rejected).isTrue();
        assertThat(eventTypes()).containsOnlyOnce(EventType.DEVICE_UNUSABLE);

        fabric.transport.attachFailure = null;
        fabric.settle();

        assertThat(listener().state()).isEqualTo(ListenerStatus.State.LISTENING);
        assertThat(connect().accepted).isTrue();
    }

    @Test
    void dataBeforeTheHandshakeEndsEstablishesTheConnection() {
        CmId connection = connect();

        kernel.raise(nic.device, AsyncEvent.Kind.COMMUNICATION_ESTABLISHED, connection.queue.handle());
        fabric.settle();

        assertThat(connection.notified).isTrue();
        assertThat(fabric.loop.totals().events()).containsEntry("established", 1L);
    }

    @Test
    void anExceptionInARequestCostsThatRequestAlone() {
        CmId other = connect();
        fabric.transport.throwsNext = true;

        assertThat(connect().rejected).isTrue();

        assertThat(eventTypes()).containsExactly(EventType.INTERNAL_ERROR);
        assertThat(fabric.loop.totals().setupFailures()).isOne();
        assertThat(kernel.connections()).containsExactly(other);
        assertThat(connect().accepted).isTrue();
    }

    @Test
    void aFailedCallOfOursIsNotBlamedOnTheHost() {
        CmId request = kernel.request(Service.CONNECTED, ADDRESS, 4420);
        kernel.sabotage = () -> request.queue != null && !request.rejected;
        fabric.settle();

        assertThat(eventTypes()).containsExactly(EventType.CONNECT_FAILED);
        assertThat(fabric.loop.totals().rejects()).containsEntry("no_resources", 1L);
        assertThat(fabric.loop.totals().abandoned().values()).containsOnly(0L);
        assertThat(kernel.ids).doesNotContain(request);
    }

    @Test
    void aScanThatFailsDropsNothing() {
        CmId connection = connect();

        kernel.sabotage = () -> true;
        fabric.settle();

        assertThat(fabric.events).isEmpty();
        assertThat(kernel.connections()).containsExactly(connection);
    }

    @Test
    void connectionsOutliveAChangeOfProbePort() {
        CmId connection = connect();

        apply(new WantedListener("main", TransportType.RDMA, "192.0.2.1", 4420, 7174, null));

        assertThat(kernel.connections()).containsExactly(connection);
        assertThat(kernel.ids).contains(connection.listener);
        assertThat(eventTypes()).containsExactly(EventType.PROBE_LISTENING);
    }

    @Test
    void anIdleLoopWakesOnlyToScan() {
        int before = fabric.devices.scans;
        long start = kernel.nanos;

        for (int turn = 0; turn < 10; turn++) {
            fabric.turn();
        }

        assertThat(Duration.ofNanos(kernel.nanos - start)).isEqualTo(DeviceTracker.SCAN_INTERVAL.multipliedBy(10));
        assertThat(fabric.devices.scans - before).isEqualTo(10);
    }

    @Test
    void aPortThatIsTakenIsTriedWithBackOffAndBoundOnceFree() {
        kernel.portsOfOthers.add(4421);
        apply(new WantedListener("main", TransportType.RDMA, "192.0.2.1", 4421, null, null));
        assertThat(listener().reason()).isEqualTo("192.0.2.1:4421 is in use by another listener or process");

        kernel.portsOfOthers.clear();
        fabric.runFor(Duration.ofSeconds(1));

        assertThat(listener().state()).isEqualTo(ListenerStatus.State.LISTENING);
    }

    private void apply(WantedListener spec) {
        CompletableFuture<Void> change = fabric.loop.apply(List.of(spec));
        fabric.settle();
        assertThat(change).isCompleted();
    }

    private CmId connect() {
        CmId request = kernel.request(Service.CONNECTED, ADDRESS, 4420);
        fabric.settle();
        return request;
    }

    private ListenerStatus listener() {
        return fabric.loop.status().listener("main").orElseThrow();
    }

    private DeviceStatus device() {
        return fabric.loop.status().devices().getFirst();
    }

    private List<EventType> eventTypes() {
        return fabric.events.stream().map(Event::type).toList();
    }
}
