package io.nvmeof.lab;

/** An RDMA device on a network interface that has an address. */
public record Link(Guest guest, Provider provider, String device, String netdev, String address) {
    public void addDevice() {
        guest.run("rdma link add %s type %s netdev %s", device, provider.type(), netdev);
    }

    /**
     * Drops every packet as it arrives. Dropping them at the sender takes a change of its qdisc, which can fail a send;
     * after that its Soft-RoCE device never makes another connection.
     */
    public void stopReceiving() {
        guest.run("tc qdisc add dev %1$s ingress; tc filter add dev %1$s ingress matchall action drop", netdev);
    }

    public void resumeReceiving() {
        guest.run("tc qdisc delete dev %s ingress", netdev);
    }

    /** Returns only once every process has let go of the device. */
    public void removeDevice() {
        guest.run("rdma link delete %s", device);
    }

    /** Removes the device and its interface. */
    public void remove() {
        removeDevice();
        guest.run("ip link delete %s", netdev);
    }
}
