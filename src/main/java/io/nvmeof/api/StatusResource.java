package io.nvmeof.api;

import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.ConfigException;
import io.nvmeof.control.HostConnections;
import io.nvmeof.control.Statuses;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** What the target has and is doing, as opposed to what it was told. */
@Path("/api/v1")
public final class StatusResource {
    @RegisterForReflection
    record Version(String name, String version, String java) {}

    private final Statuses statuses;
    private final HostConnections connections;
    private final Version version;

    StatusResource(
            Statuses statuses,
            HostConnections connections,
            @ConfigProperty(name = "quarkus.application.version") String release) {
        this.statuses = statuses;
        this.connections = connections;
        version = new Version("nvmeof-target", release, Runtime.version().toString());
    }

    @GET
    @Path("version")
    public Response version(RoutingContext context) {
        Call.of(context);
        return Replies.ok(version);
    }

    @GET
    @Path("devices")
    public Response devices(RoutingContext context) {
        Call.of(context);
        return Replies.ok(statuses.devices());
    }

    @GET
    @Path("connections")
    public Response connections(RoutingContext context) {
        Call.of(context);
        return Replies.ok(connections.all());
    }

    @GET
    @Path("connections/{id}")
    public Response connection(@PathParam("id") String id, RoutingContext context) {
        Call.of(context);
        return Replies.ok(connections
                .find(id)
                .orElseThrow(() -> ConfigException.notFound("connection " + ConfigException.quote(id))));
    }

    @DELETE
    @Path("connections/{id}")
    public Response disconnect(@PathParam("id") String id, RoutingContext context) {
        Call.of(context);
        connections.drop(id);
        return Response.noContent().build();
    }
}
