package io.nvmeof.events;

import java.util.Locale;

/** The kinds of event. Their {@link #label() labels} are part of the API. */
public enum EventType {
    DEVICE_ADDED(false),
    DEVICE_REMOVED(true),
    LISTENER_LISTENING(false),
    LISTENER_WAITING(true),
    LISTENER_REMOVED(false),

    /** We turned a host away, in the connection manager or at its Connect command. */
    CONNECT_REFUSED(true),
    CONTROLLER_CONNECTED(false),
    CONTROLLER_DISCONNECTED(false),
    STORAGE_ERROR(true),
    /** Storage runs on threads, because the kernel refused io_uring. */
    STORAGE_FALLBACK(true),
    /** An unexpected exception: a fault of ours. */
    INTERNAL_ERROR(true),

    NAMESPACE_AVAILABLE(false),
    NAMESPACE_UNAVAILABLE(true);

    private final boolean warning;

    EventType(boolean warning) {
        this.warning = warning;
    }

    public boolean isWarning() {
        return warning;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
