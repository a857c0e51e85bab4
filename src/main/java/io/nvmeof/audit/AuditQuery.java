package io.nvmeof.audit;

import org.jspecify.annotations.Nullable;

/**
 * Which entries to read. An empty text matches all.
 *
 * @param after null for the newest entries
 * @param subject a part of it
 */
public record AuditQuery(@Nullable Long after, int limit, String actor, String action, String subject) {
    public static final int MOST_ENTRIES = 1000;

    boolean matches(AuditEntry entry) {
        return (after == null || entry.id() > after)
                && (actor.isEmpty() || entry.actor().equals(actor))
                && (action.isEmpty() || entry.action().equals(action))
                && entry.subject().contains(subject);
    }
}
