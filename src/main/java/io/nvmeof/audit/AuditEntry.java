package io.nvmeof.audit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change to one object, as it is stored and shown.
 *
 * @param options such as {@code purge}; null for none
 * @param before the fields that an update has changed, or all of an object that was deleted; likewise {@code after}
 */
public record AuditEntry(
        long id,
        String time,
        String actor,
        String address,
        String action,
        String kind,
        String subject,
        @Nullable List<String> options,
        @Nullable ObjectNode before,
        @Nullable ObjectNode after) {}
