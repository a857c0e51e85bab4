package io.nvmeof.api;

import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.ConfigException;
import io.nvmeof.control.ControlPlane;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;

/** The storage roots. */
@Path("/api/v1/storage")
public final class StorageResource {
    private final Surveys surveys;
    private final ControlPlane control;

    StorageResource(Surveys surveys, ControlPlane control) {
        this.surveys = surveys;
        this.control = control;
    }

    @GET
    public Response survey(RoutingContext context) {
        Call.of(context);
        return Replies.ok(surveys.next());
    }

    @POST
    @Path("adopt")
    public Response adopt(RoutingContext context) {
        control.adoptRoot(Call.of(context, "root")
                .parameter("root")
                .orElseThrow(() -> ConfigException.invalid("root", "is required")));
        return Response.noContent().build();
    }
}
