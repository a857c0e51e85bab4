package io.nvmeof.events;

import java.util.Locale;

/** The kinds of event. Their {@link #label() labels} are part of the API. */
public enum EventType {
    DEVICE_ADDED(false),
    DEVICE_REMOVED(true),
    /** A device is there, but cannot be opened or set up. */
    DEVICE_UNUSABLE(true),
    DEVICE_USABLE(false),
    PORT_UP(false),
    PORT_DOWN(true),
    LISTENER_LISTENING(false),
    LISTENER_WAITING(true),
    LISTENER_REMOVED(false),
    LISTENER_CHILD_ADDED(false),
    LISTENER_CHILD_REMOVED(false),
    PROBE_LISTENING(false),
    PROBE_WAITING(true),

    /** We turned a host away, in the connection manager or at its Connect command. */
    CONNECT_REFUSED(true),
    /** A host left before its connection was established. */
    CONNECT_ABANDONED(true),
    /** A call failed on our side while a connection was set up. */
    CONNECT_FAILED(true),
    /** A TCP connection ended because one side found a PDU of the other wrong. */
    PROTOCOL_ERROR(true),

    CONTROLLER_CONNECTED(false),
    CONTROLLER_DISCONNECTED(false),
    /** A host that had proved itself before failed to do so again. At a first attempt it is refused instead. */
    REAUTHENTICATION_FAILED(true),
    RESERVATION_CHANGED(false),
    STORAGE_ERROR(true),
    /** The API has begun to send the data of a volume or a snapshot. */
    VOLUME_READ(false),
    /** An upload or a rollback has replaced a volume's data. */
    VOLUME_REPLACED(false),
    /** Work on a pool has failed that no request was waiting for. */
    VOLUME_ERROR(true),
    /** Storage takes a slower way, because the kernel refused a faster one. */
    STORAGE_FALLBACK(true),
    /** A write to the state folder failed. */
    STATE_NOT_STORED(true),
    /** An unexpected exception: a fault of ours. */
    INTERNAL_ERROR(true),

    CONFIG_CHANGED(false),
    CONFIG_FILE_APPLIED(false),
    CONFIG_FILE_REFUSED(true),
    CONFIG_WARNING(true),
    NAMESPACE_AVAILABLE(false),
    NAMESPACE_STANDBY(false),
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
