package io.nvmeof.target;

import java.net.InetSocketAddress;

/** A listener, as the discovery log gives it. The address may be a wildcard. */
public record Portal(String name, InetSocketAddress address) {}
