package io.nvmeof.transport;

/**
 * One of a port's error or retransmit counters, as the kernel keeps it.
 *
 * @param name from a fixed list; a driver has only some of them
 */
public record PortCounter(String device, int port, String name, long value) {}
