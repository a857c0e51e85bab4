package io.nvmeof.core.namespace;

import java.util.UUID;

/** The queue that a command came by, as far as fences, reservations and revocations need it. Any thread may ask. */
public interface Sender {
    /** The same for all queues of one controller, and for no other. */
    long connectionId();

    String hostNqn();

    UUID hostId();

    String listener();

    boolean isClosed();
}
