package io.nvmeof.api;

import io.netty.util.NetUtil;
import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.EventHistory;
import io.nvmeof.control.HostConnections;
import io.nvmeof.control.Statuses;
import io.nvmeof.machine.Finding;
import io.nvmeof.machine.RdmaChecks;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.resteasy.reactive.RestPath;

/** What the target has and is doing, as opposed to what it was told. */
@Path("/api/v1")
public final class StatusResource {
    @RegisterForReflection
    record Version(String name, String version, String java) {}

    /** @param addresses those that another machine might reach */
    @RegisterForReflection
    record Machine(List<Finding> rdma, List<String> addresses) {}

    private final Statuses statuses;
    private final HostConnections connections;
    private final EventHistory history;
    private final Surveys surveys;
    private final ControlPlane control;

    StatusResource(
            Statuses statuses,
            HostConnections connections,
            EventHistory history,
            Surveys surveys,
            ControlPlane control) {
        this.statuses = statuses;
        this.connections = connections;
        this.history = history;
        this.surveys = surveys;
        this.control = control;
    }

    @GET
    @Path("version")
    public Response version(RoutingContext context) {
        Call.of(context);
        String release = ConfigProvider.getConfig().getValue("quarkus.application.version", String.class);
        return Replies.ok(
                new Version("nvmeof-target", release, Runtime.version().toString()));
    }

    @GET
    @Path("machine")
    public Response machine(RoutingContext context) throws SocketException {
        Call.of(context);
        List<String> addresses = NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .map(NetUtil::toAddressString)
                .toList();
        return Replies.ok(new Machine(new RdmaChecks(java.nio.file.Path.of("/")).run(), addresses));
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
    public Response connection(@RestPath String id, RoutingContext context) {
        Call.of(context);
        return Replies.ok(connections
                .find(id)
                .orElseThrow(() -> ConfigException.notFound("connection " + ConfigException.quote(id))));
    }

    @DELETE
    @Path("connections/{id}")
    public Response disconnect(@RestPath String id, RoutingContext context) {
        Call call = Call.of(context);
        connections.find(id).ifPresent(connection -> {
            // First, since a state folder that fails must not keep a host connected.
            connections.drop(connection);
            control.record(
                    call.actor(),
                    new Changes.Change(
                            "disconnect", "connection", connection.subsystemNqn(), connection.hostNqn(), null));
        });
        return Response.noContent().build();
    }

    /** {@link EventStreams} takes the requests for a live stream before they get here. */
    @GET
    @Path("events")
    public Response events(RoutingContext context) {
        long after = EventView.afterIn(context).orElse(0L);
        long last = history.lastId();
        return Replies.ok(history.after(history.resumePoint(after)).stream()
                .takeWhile(entry -> entry.id() <= last)
                .map(EventView::of)
                .iterator());
    }

    @GET
    @Path("storage")
    public Response storage(RoutingContext context) {
        Call.of(context);
        return Replies.ok(surveys.next());
    }

    @POST
    @Path("storage/adopt")
    public Response adoptRoot(RoutingContext context) {
        Call call = Call.of(context, "root");
        control.adoptRoot(
                call.actor(), Fields.required("root", call.parameter("root").orElse(null)));
        return Response.noContent().build();
    }
}
