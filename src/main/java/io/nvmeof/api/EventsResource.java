package io.nvmeof.api;

import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.control.EventHistory;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;

/** Recent events. {@link EventStreams} takes the requests for a live stream before they get here. */
@Path("/api/v1/events")
public final class EventsResource {
    private final EventHistory history;

    EventsResource(EventHistory history) {
        this.history = history;
    }

    @GET
    public Response list(RoutingContext context) {
        long after = Call.of(context, "after")
                .parameter("after")
                .map(id -> EventView.parseId("after", id))
                .orElse(0L);
        long last = history.lastId();
        return Replies.ok(history.after(history.resumePoint(after)).stream()
                .takeWhile(entry -> entry.id() <= last)
                .map(EventView::of)
                .iterator());
    }
}
