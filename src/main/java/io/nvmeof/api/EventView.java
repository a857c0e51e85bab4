package io.nvmeof.api;

import io.nvmeof.api.gate.Call;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.control.EventHistory;
import io.nvmeof.events.Event;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.Optional;

/** An event as the API shows it. */
@RegisterForReflection
record EventView(long id, String time, String type, String subject, String reason, Map<String, String> details) {
    static EventView of(EventHistory.Entry entry) {
        Event event = entry.event();
        return new EventView(
                entry.id(),
                entry.time().toString(),
                event.type().label(),
                event.subject(),
                event.reason(),
                event.details());
    }

    static Optional<Long> afterIn(RoutingContext context) {
        return Call.of(context, "after").parameter("after").map(id -> parseId("after", id));
    }

    static long parseId(String field, String text) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException e) {
            throw ConfigException.invalid(field, "must be an event's id, not " + ConfigException.quote(text));
        }
    }
}
