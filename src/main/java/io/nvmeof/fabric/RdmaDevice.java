package io.nvmeof.fabric;

import io.nvmeof.sys.rdma.DeviceDescription;

/** One life of an RDMA device. A device that returns is a new object, so clients key their state by identity. */
final class RdmaDevice {
    enum Phase {
        PRESENT,
        /** The clients are letting go. */
        REMOVING,
        /** No client holds anything. The context is released once the kernel stops listing the device. */
        ABANDONED
    }

    private DeviceDescription description;
    private Phase phase = Phase.PRESENT;
    private String removalReason = "";
    private boolean listed = true;

    RdmaDevice(DeviceDescription description) {
        this.description = description;
    }

    DeviceDescription description() {
        return description;
    }

    void describe(DeviceDescription current) {
        description = current;
    }

    long context() {
        return description.context();
    }

    String name() {
        return description.name();
    }

    boolean hasActivePort() {
        return description.ports().stream().anyMatch(DeviceDescription.Port::active);
    }

    boolean isActive(int port) {
        return description.ports().stream().anyMatch(other -> other.number() == port && other.active());
    }

    boolean isRoce() {
        return description.protocol() == DeviceDescription.Protocol.ROCE;
    }

    boolean isIwarp() {
        return description.protocol() == DeviceDescription.Protocol.IWARP;
    }

    boolean hasDatagramService() {
        return !isIwarp();
    }

    /** librdmacm takes a zero GUID to mean "no device", so it gives this one's ids no context. */
    boolean lacksGuid() {
        return description.guid().equals(DeviceDescription.NO_GUID);
    }

    String whyGuidIsNeeded() {
        return "RDMA device " + name() + " has a node GUID of zero, which the RDMA connection manager cannot use;"
                + " give the virtual function a MAC address (ip link set PF vf N mac ADDRESS) or on InfiniBand a"
                + " node_guid, then unbind and bind its driver";
    }

    Phase phase() {
        return phase;
    }

    boolean isPresent() {
        return phase == Phase.PRESENT;
    }

    void beginRemoval(String reason) {
        phase = Phase.REMOVING;
        removalReason = reason;
    }

    void abandon() {
        phase = Phase.ABANDONED;
    }

    /** A whole clause that names the device; empty while it is present. */
    String removalReason() {
        return removalReason;
    }

    boolean isListed() {
        return listed;
    }

    void unlist() {
        listed = false;
    }
}
