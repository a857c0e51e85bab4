package io.nvmeof.fabric;

import io.netty.util.NetUtil;
import io.nvmeof.sys.rdma.DeviceDescription;
import io.nvmeof.sys.rdma.UnopenedDevice;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.TransportStatus;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Makes the snapshot that other threads read. */
record StatusReader(DeviceTracker tracker, Attachments attachments, Listeners listeners, Connections connections) {
    TransportStatus read() {
        return new TransportStatus(
                listeners.all().stream()
                        .map(listener -> listener.status(connections.countOf(listener)))
                        .toList(),
                Stream.concat(
                                tracker.devices().stream().map(this::statusOf),
                                tracker.unopened().stream()
                                        .filter(this::isNotLost)
                                        .map(StatusReader::statusOf))
                        .sorted(Comparator.comparing(DeviceStatus::name))
                        .toList(),
                tracker.lostDevices());
    }

    /** One that was ours counts as lost until it is open again, which is what has a pod replaced. */
    private boolean isNotLost(UnopenedDevice device) {
        return tracker.lostDevices().stream().noneMatch(lost -> lost.name().equals(device.name()));
    }

    private static DeviceStatus statusOf(UnopenedDevice device) {
        return new DeviceStatus(
                device.name(),
                device.guid(),
                FabricCounters.label(device.protocol()),
                DeviceStatus.State.UNUSABLE,
                device.reason(),
                List.of(),
                List.of(),
                List.of(),
                0);
    }

    private DeviceStatus statusOf(RdmaDevice device) {
        DeviceDescription description = device.description();
        DeviceStatus.State state = stateOf(device);
        return new DeviceStatus(
                description.name(),
                description.guid(),
                FabricCounters.label(description.protocol()),
                state,
                state == DeviceStatus.State.DOWN
                        ? "RDMA device " + device.name() + " has no link"
                        : attachments.problem(device),
                description.ports().stream().map(StatusReader::statusOf).toList(),
                description.addresses().stream().map(NetUtil::toAddressString).toList(),
                listeners.all().stream()
                        .filter(listener -> listener.children().contains(device))
                        .map(Listener::name)
                        .toList(),
                connections.countOn(device));
    }

    private DeviceStatus.State stateOf(RdmaDevice device) {
        return switch (device.phase()) {
            case REMOVING -> DeviceStatus.State.REMOVING;
            case ABANDONED -> DeviceStatus.State.FAILED;
            case PRESENT -> {
                if (attachments.problem(device) != null) {
                    yield DeviceStatus.State.UNUSABLE;
                }
                yield device.hasActivePort() ? DeviceStatus.State.ACTIVE : DeviceStatus.State.DOWN;
            }
        };
    }

    private static DeviceStatus.Port statusOf(DeviceDescription.Port port) {
        return new DeviceStatus.Port(
                port.number(),
                port.active() ? "active" : "down",
                port.ethernet() ? "ethernet" : "infiniband",
                port.mtu(),
                port.gids());
    }
}
