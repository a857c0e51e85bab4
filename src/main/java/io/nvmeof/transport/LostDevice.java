package io.nvmeof.transport;

/**
 * A device that was ours and has not come back to us.
 *
 * @param visible whether the kernel has it again, but with no device node that this process can open
 */
public record LostDevice(String name, String guid, boolean visible) {
    public String reason() {
        return visible
                ? "RDMA device " + name + " is back, but this process cannot open it under /dev/infiniband;"
                        + " in Kubernetes only a new pod gets the device"
                : "RDMA device " + name + " was removed and has not returned";
    }
}
