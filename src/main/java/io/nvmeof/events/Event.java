package io.nvmeof.events;

import java.util.Map;

/**
 * One transition that an operator may want to know of. Never made per command.
 *
 * @param subject the listener, device, controller or namespace concerned, by name; may be a user's or a host's text
 * @param reason what happened, in plain words
 * @param details further named facts, such as {@code hostNqn} or {@code device}
 */
public record Event(EventType type, String subject, String reason, Map<String, String> details) {
    public Event {
        details = Map.copyOf(details);
    }

    public Event(EventType type, String subject, String reason) {
        this(type, subject, reason, Map.of());
    }
}
