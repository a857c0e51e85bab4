package io.nvmeof.sys.rdma;

/**
 * An RDMA device whose node this process can see, but which is not open.
 *
 * @param reason a whole clause that names the device, the cause and the remedy
 */
public record UnopenedDevice(String name, String guid, DeviceDescription.Protocol protocol, String reason) {}
