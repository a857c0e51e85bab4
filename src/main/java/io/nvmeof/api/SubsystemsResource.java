package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.Limits;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.spec.SubsystemSpec;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** The subsystems, each with its namespaces and hosts. */
@Path("/api/v1/subsystems")
public final class SubsystemsResource {
    private final Items items;

    SubsystemsResource(Items items) {
        this.items = items;
    }

    @GET
    public Response list(RoutingContext context) {
        return items.list(
                (views, config) -> config.subsystems().values().stream().map(views::subsystem), context);
    }

    @GET
    @Path("{nqn}")
    public Response get(@PathParam("nqn") String nqn, RoutingContext context) {
        return items.get(new SubsystemItem(nqn), context);
    }

    @PUT
    @Path("{nqn}")
    public Response put(@PathParam("nqn") String nqn, RoutingContext context) {
        return items.put(new SubsystemItem(nqn), context);
    }

    @PATCH
    @Path("{nqn}")
    public Response patch(@PathParam("nqn") String nqn, RoutingContext context) {
        return items.patch(new SubsystemItem(nqn), context);
    }

    @DELETE
    @Path("{nqn}")
    public Response delete(@PathParam("nqn") String nqn, RoutingContext context) {
        return items.delete(new SubsystemItem(nqn), Call.of(context, "purge"));
    }

    private record SubsystemItem(String nqn) implements Item<SubsystemSpec> {
        @Override
        public String describe() {
            return "subsystem " + ConfigException.quote(nqn);
        }

        @Override
        public Class<SubsystemSpec> specType() {
            return SubsystemSpec.class;
        }

        @Override
        public @Nullable SubsystemSpec spec(Configuration config) {
            SubsystemConfig subsystem = config.subsystems().get(nqn);
            return subsystem == null ? null : subsystem.spec();
        }

        @Override
        public int maxBodyBytes() {
            return Limits.SUBSYSTEM_BODY_BYTES;
        }

        @Override
        public SubsystemSpec patchBase(SubsystemSpec spec) {
            return spec.withMembers(null, null);
        }

        @Override
        public ObjectNode view(Views views, Configuration config) {
            return views.subsystem(config.subsystem(nqn));
        }

        @Override
        public void put(Draft draft, SubsystemSpec spec) {
            draft.putSubsystem(nqn, spec);
        }

        @Override
        public void delete(Draft draft) {
            draft.deleteSubsystem(nqn);
        }
    }
}
