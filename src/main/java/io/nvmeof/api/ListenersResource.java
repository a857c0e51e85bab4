package io.nvmeof.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.spec.ListenerSpec;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** The addresses on which hosts may connect. */
@Path("/api/v1/listeners")
public final class ListenersResource {
    private final Items items;

    ListenersResource(Items items) {
        this.items = items;
    }

    @GET
    public Response list(RoutingContext context) {
        return items.list(
                (views, config) -> config.listeners().values().stream().map(views::listener), context);
    }

    @GET
    @Path("{name}")
    public Response get(@PathParam("name") String name, RoutingContext context) {
        return items.get(new ListenerItem(name), context);
    }

    @PUT
    @Path("{name}")
    public Response put(@PathParam("name") String name, RoutingContext context) {
        return items.put(new ListenerItem(name), context);
    }

    @PATCH
    @Path("{name}")
    public Response patch(@PathParam("name") String name, RoutingContext context) {
        return items.patch(new ListenerItem(name), context);
    }

    @DELETE
    @Path("{name}")
    public Response delete(@PathParam("name") String name, RoutingContext context) {
        return items.delete(new ListenerItem(name), Call.of(context));
    }

    private record ListenerItem(String name) implements Item<ListenerSpec> {
        @Override
        public String describe() {
            return "listener " + ConfigException.quote(name);
        }

        @Override
        public Class<ListenerSpec> specType() {
            return ListenerSpec.class;
        }

        @Override
        public @Nullable ListenerSpec spec(Configuration config) {
            ListenerConfig listener = config.listeners().get(name);
            return listener == null ? null : listener.spec();
        }

        @Override
        public ObjectNode view(Views views, Configuration config) {
            return views.listener(requireNonNull(config.listeners().get(name)));
        }

        @Override
        public void put(Draft draft, ListenerSpec spec) {
            draft.putListener(name, spec);
        }

        @Override
        public void delete(Draft draft) {
            draft.deleteListener(name);
        }
    }
}
