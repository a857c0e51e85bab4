package io.nvmeof.api;

import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.audit.AuditLog;
import io.nvmeof.audit.AuditQuery;
import io.nvmeof.config.field.Fields;
import io.nvmeof.control.ControlPlane;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;

/** Who changed what. */
@Path("/api/v1/audit")
public final class AuditResource {
    /** A misspelt one must not pass for "nobody has". */
    private enum Action {
        CREATE,
        UPDATE,
        DELETE,
        ADOPT,
        REOPEN,
        UPLOAD,
        ROLLBACK,
        DISCONNECT
    }

    private final AuditLog log;

    AuditResource(ControlPlane control) {
        log = control.audit();
    }

    @GET
    public Response get(RoutingContext context) {
        Call call = Call.of(context, "after", "limit", "actor", "action", "subject");
        int limit = call.parameter("limit")
                .map(text -> Fields.integer("limit", text))
                .orElse(AuditQuery.MOST_ENTRIES);
        return Replies.ok(log.find(new AuditQuery(
                call.parameter("after")
                        .map(id -> EventView.parseId("after", id))
                        .orElse(null),
                Fields.inRange("limit", limit, 1, AuditQuery.MOST_ENTRIES),
                call.parameter("actor").orElse(""),
                call.parameter("action")
                        .filter(text -> !text.isEmpty())
                        .map(text -> Fields.label(Fields.choice("action", text, Action.class)))
                        .orElse(""),
                call.parameter("subject").orElse(""))));
    }
}
