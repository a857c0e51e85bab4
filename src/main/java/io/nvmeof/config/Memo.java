package io.nvmeof.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about one object although no document states it.
 *
 * @param subsystem a subsystem that was dropped, without its members, so that it has its serial if it returns
 * @param host a host that was dropped, so that it has its keys if it returns
 * @param inherited the fields that it had before a file took it over, and that the file has never stated
 */
public record Memo(
        ObjectKey object,
        @Nullable SubsystemConfig subsystem,
        @Nullable HostConfig host,
        @Nullable ObjectNode inherited) {

    public static Memo blank(ObjectKey object) {
        return new Memo(object, null, null, null);
    }

    public Memo withDropped(@Nullable SubsystemConfig droppedSubsystem, @Nullable HostConfig droppedHost) {
        return new Memo(object, droppedSubsystem, droppedHost, inherited);
    }

    public Memo withInherited(ObjectNode fields) {
        return new Memo(object, subsystem, host, fields.isEmpty() ? null : fields);
    }

    public boolean saysNothing() {
        return subsystem == null && host == null && inherited == null;
    }

    public boolean concernsAFile() {
        return inherited != null
                || (subsystem != null && subsystem.file() != null)
                || (host != null && host.file() != null);
    }
}
