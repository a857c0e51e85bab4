package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.fabric.SimulatedKernel.CmId;
import io.nvmeof.fabric.SimulatedKernel.Nic;
import io.nvmeof.fabric.SimulatedKernel.Removal;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.sys.rdma.ConnectionManager.Service;
import io.nvmeof.sys.rdma.DeviceDescription.Protocol;
import io.nvmeof.sys.rdma.UnopenedDevice;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.WantedListener;
import java.net.InetAddress;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What real adapters have and soft devices lack: two ports, virtual functions, and a traffic class on iWARP. */
class AdapterSetUpTest {
    private static final String BOUND = "192.0.2.1";
    private static final String WILDCARD = "0.0.0.0";
    private static final InetAddress ADDRESS = InetAddress.ofLiteral(BOUND);
    private static final String NO_GUID = "RDMA device roce0 has a node GUID of zero";

    private final SimulatedFabric fabric = new SimulatedFabric(new Random(1), true);
    private final SimulatedKernel kernel = fabric.kernel;
    private Nic nic = kernel.nics.getFirst();

    @AfterEach
    void nothingIsLeft() {
        fabric.stop();
    }

    @Test
    void aListenerIsReachableOnlyWhileItsOwnPortHasALink() {
        nic.secondLinkUp = true;
        start(BOUND);

        kernel.flipLink(nic);
        fabric.settle();
        assertThat(listener().reachable()).isFalse();
        assertThat(listener().reason()).isEqualTo("port 1 of RDMA device roce0 has no link");

        nic.secondLinkUp = false;
        kernel.flipLink(nic);
        fabric.settle();
        assertThat(listener().reachable()).isTrue();
        assertThat(listener().reason()).isNull();
    }

    @Test
    void aListenerOnTheSecondPortGoesByThatPort() {
        nic.port = 2;
        nic.secondLinkUp = false;
        start(BOUND);

        assertThat(listener().reachable()).isFalse();
        assertThat(listener().reason()).isEqualTo("port 2 of RDMA device roce0 has no link");
    }

    @Test
    void anAddressThatABondTakesToTheOtherPortStaysReachable() {
        nic.secondLinkUp = true;
        start(BOUND);

        kernel.flipLink(nic);
        nic.port = 2;
        fabric.settle();

        assertThat(listener().reachable()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {BOUND, WILDCARD})
    void aVirtualFunctionWithNoGuidNamesTheRemedyAndServesOnceBoundAgain(String address) {
        nic.lacksGuid = true;
        start(address);

        assertThat(device().state()).isEqualTo(DeviceStatus.State.UNUSABLE);
        assertThat(device().reason()).startsWith(NO_GUID).contains("ip link set PF vf N mac");
        assertThat(reasons(EventType.DEVICE_UNUSABLE)).containsExactly(device().reason());
        assertThat(listener().state()).isEqualTo(ListenerStatus.State.WAITING);
        assertThat(listener().reachable()).isFalse();
        assertThat(listener().reason()).isEqualTo(device().reason());

        kernel.removeDevice(nic, Removal.CM_FIRST);
        fabric.settle();
        nic.lacksGuid = false;
        kernel.addDevice(nic);
        fabric.settle();

        assertThat(connect().accepted).isTrue();
    }

    @Test
    void aHostOnAFunctionWithNoGuidIsRefusedWithTheCause() {
        nic.lacksGuid = true;
        start(WILDCARD);

        assertThat(connect().rejected).isTrue();
        assertThat(reasons(EventType.CONNECT_REFUSED))
                .singleElement()
                .asString()
                .startsWith(NO_GUID);
    }

    @Test
    void aDeviceThatCannotBeOpenedIsShownAndToldOnce() {
        String reason = "RDMA device other0 cannot be opened";
        kernel.unopened.add(new UnopenedDevice("other0", "its guid", Protocol.ROCE, reason));
        kernel.placeAddress(InetAddress.ofLiteral("192.0.2.9"), kernel.nics.getLast());
        start("192.0.2.9");

        assertThat(device().state()).isEqualTo(DeviceStatus.State.UNUSABLE);
        assertThat(device().reason()).isEqualTo(reason);
        assertThat(reasons(EventType.DEVICE_UNUSABLE)).containsExactly(reason);
        assertThat(listener().reason()).isEqualTo("no RDMA device has address 192.0.2.9; " + reason);
    }

    @ParameterizedTest
    @CsvSource({"0, " + BOUND, "0, " + WILDCARD, "2, " + BOUND, "2, " + WILDCARD})
    void aTrafficClassCountsForNewConnectionsAndDisturbsNoOther(int nicIndex, String address) {
        nic = kernel.nics.get(nicIndex);
        start(address);
        fabric.events.clear();

        for (Integer trafficClass : new Integer[] {104, 0, null}) {
            apply(address, trafficClass);
            connect();
        }

        assertThat(kernel.connections()).extracting(id -> id.trafficClass).containsExactly(104, 0, null);
        assertThat(fabric.events).isEmpty();
    }

    private void start(String address) {
        kernel.addDevice(nic);
        kernel.placeAddress(ADDRESS, nic);
        fabric.loop.open();
        apply(address, null);
    }

    private void apply(String address, Integer trafficClass) {
        var change = fabric.loop.apply(
                List.of(new WantedListener("main", TransportType.RDMA, address, 4420, null, trafficClass)));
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

    private List<String> reasons(EventType type) {
        return fabric.events.stream()
                .filter(event -> event.type() == type)
                .map(Event::reason)
                .toList();
    }

    @Test
    void onlyTheDevicesThatListenersUseAreSetUp() {
        kernel.addDevice(kernel.nics.get(1));
        start(BOUND);
        assertThat(setUp()).containsExactly(nic.device);
        apply(WILDCARD, null);
        assertThat(setUp()).hasSize(2);
        apply(BOUND, null);
        assertThat(setUp()).containsExactly(nic.device);
        var change = fabric.loop.apply(List.of());
        fabric.settle();
        assertThat(change).isCompleted();
        assertThat(setUp()).isEmpty();
    }

    private List<SimulatedKernel.Device> setUp() {
        return kernel.devices.stream().filter(device -> device.shares > 0).toList();
    }
}
