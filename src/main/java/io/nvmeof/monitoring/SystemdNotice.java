package io.nvmeof.monitoring;

import java.io.IOException;
import org.jboss.logging.Logger;

/** Tells systemd that the service has started, if it waits to hear that. */
final class SystemdNotice {
    private static final Logger LOG = Logger.getLogger(SystemdNotice.class);

    private SystemdNotice() {}

    static void sendReady() {
        if (System.getenv("NOTIFY_SOCKET") == null) {
            return;
        }
        try {
            // Java has no datagram sockets in the Unix domain.
            new ProcessBuilder("systemd-notify", "--ready").inheritIO().start();
        } catch (IOException e) {
            LOG.warn("Cannot tell systemd that the service has started: " + e.getMessage());
        }
    }
}
