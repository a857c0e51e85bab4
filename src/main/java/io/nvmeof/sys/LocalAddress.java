package io.nvmeof.sys;

import java.net.InetAddress;

/** An IP address of one of this network namespace's interfaces. */
public record LocalAddress(InetAddress address, String interfaceName, int interfaceIndex) {}
