package io.nvmeof.sys;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * How the process's file descriptors are shared out, so that no use of them starves another.
 *
 * @param limit {@code RLIMIT_NOFILE}, which the JVM raises to the hard limit
 */
public record Descriptors(long limit) {
    public static final String REMEDY = "raise the limit (ulimit -n, or LimitNOFILE in systemd) and restart";

    /** The API with and without TLS, and the management port. */
    private static final int PORTS = 3;

    private static final int MAX_CONNECTIONS_PER_PORT = 2048;

    /** The class path, the event loops, RDMA devices, and the files that a change has open for a moment. */
    private static final int OWN = 320;

    /** Its poller, its wake-up, its ring, and a completion channel for each of several devices. */
    private static final int PER_REACTOR = 8;

    /** Enough to start, and to answer a few clients. */
    private static final int NEVER_FOR_BACKENDS = 64;

    public static Descriptors ofThisProcess() {
        return new Descriptors(ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                .getMaxFileDescriptorCount());
    }

    /** The ports together get a quarter. */
    public int connectionsPerPort() {
        return Math.clamp(limit / 4 / PORTS, 4, MAX_CONNECTIONS_PER_PORT);
    }

    /** Whether a host's socket may have this descriptor, which leaves the ports their quarter and backends the rest. */
    public boolean allowsSocket(int fd) {
        return fd < limit - limit / 4 - 2 * NEVER_FOR_BACKENDS;
    }

    /** How many files and devices can be open while everything else takes its whole share. */
    public long backends(int reactors) {
        return Math.max(0, limit - (long) PORTS * connectionsPerPort() - OWN - (long) PER_REACTOR * reactors);
    }

    /**
     * Refuses a backend that has got one of the last descriptors, as when the limit was lowered under a stored
     * configuration. The kernel gives out the lowest free number, so those above stay free for other uses.
     */
    public void checkBackend(int fd) throws NativeException {
        if (fd >= limit - NEVER_FOR_BACKENDS) {
            throw new NativeException(
                    "the limit of " + limit + " file descriptors is used up; " + REMEDY, Errno.ENOBUFS);
        }
    }
}
