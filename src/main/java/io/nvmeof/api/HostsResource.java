package io.nvmeof.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.spec.HostSpec;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** A subsystem's allow-list. */
@Path("/api/v1/subsystems/{nqn}/hosts")
public final class HostsResource {
    private final Items items;

    HostsResource(Items items) {
        this.items = items;
    }

    @GET
    public Response list(@PathParam("nqn") String nqn, RoutingContext context) {
        return items.list((views, config) -> views.hosts(config.subsystem(nqn)), context);
    }

    @GET
    @Path("{hostNqn}")
    public Response get(@PathParam("nqn") String nqn, @PathParam("hostNqn") String hostNqn, RoutingContext context) {
        return items.get(new HostItem(nqn, hostNqn), context);
    }

    @PUT
    @Path("{hostNqn}")
    public Response put(@PathParam("nqn") String nqn, @PathParam("hostNqn") String hostNqn, RoutingContext context) {
        return items.put(new HostItem(nqn, hostNqn), context);
    }

    @PATCH
    @Path("{hostNqn}")
    public Response patch(@PathParam("nqn") String nqn, @PathParam("hostNqn") String hostNqn, RoutingContext context) {
        return items.patch(new HostItem(nqn, hostNqn), context);
    }

    @DELETE
    @Path("{hostNqn}")
    public Response delete(@PathParam("nqn") String nqn, @PathParam("hostNqn") String hostNqn, RoutingContext context) {
        return items.delete(new HostItem(nqn, hostNqn), Call.of(context));
    }

    private record HostItem(String nqn, String hostNqn) implements Item<HostSpec> {
        @Override
        public String describe() {
            return "host " + ConfigException.quote(hostNqn) + " in subsystem " + ConfigException.quote(nqn);
        }

        @Override
        public Class<HostSpec> specType() {
            return HostSpec.class;
        }

        @Override
        public @Nullable HostSpec spec(Configuration config) {
            HostConfig host = config.host(nqn, hostNqn);
            return host == null ? null : host.spec();
        }

        @Override
        public HostSpec patchBase(HostSpec spec) {
            return spec.withoutAuthRequired();
        }

        @Override
        public ObjectNode view(Views views, Configuration config) {
            return views.host(nqn, requireNonNull(config.host(nqn, hostNqn)));
        }

        @Override
        public void put(Draft draft, HostSpec spec) {
            draft.putHost(nqn, hostNqn, spec);
        }

        @Override
        public void delete(Draft draft) {
            draft.deleteHost(nqn, hostNqn);
        }
    }
}
