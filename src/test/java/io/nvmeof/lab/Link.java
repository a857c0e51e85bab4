package io.nvmeof.lab;

/** An RDMA device on a network interface that has an address. */
public record Link(Guest guest, Provider provider, String device, String netdev, String address) {
    public void addDevice() {
        guest.run("rdma link add %s type %s netdev %s", device, provider.type(), netdev);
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
