package io.nvmeof.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.Fields;
import io.nvmeof.config.Limits;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.volume.ChangeOption;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** A subsystem's disks. */
@Path("/api/v1/subsystems/{nqn}/namespaces")
public final class NamespacesResource {
    private final Items items;

    NamespacesResource(Items items) {
        this.items = items;
    }

    @GET
    public Response list(@PathParam("nqn") String nqn, RoutingContext context) {
        return items.list((views, config) -> views.namespaces(config.subsystem(nqn)), context);
    }

    @GET
    @Path("{nsid}")
    public Response get(@PathParam("nqn") String nqn, @PathParam("nsid") String nsid, RoutingContext context) {
        return items.get(item(nqn, nsid), context);
    }

    @PUT
    @Path("{nsid}")
    public Response put(@PathParam("nqn") String nqn, @PathParam("nsid") String nsid, RoutingContext context) {
        return items.put(item(nqn, nsid), context);
    }

    @PATCH
    @Path("{nsid}")
    public Response patch(@PathParam("nqn") String nqn, @PathParam("nsid") String nsid, RoutingContext context) {
        return items.patch(item(nqn, nsid), context);
    }

    @DELETE
    @Path("{nsid}")
    public Response delete(@PathParam("nqn") String nqn, @PathParam("nsid") String nsid, RoutingContext context) {
        return items.delete(item(nqn, nsid), Call.of(context, "purge"));
    }

    @POST
    @Path("{nsid}/reopen")
    public Response reopen(@PathParam("nqn") String nqn, @PathParam("nsid") String nsid, RoutingContext context) {
        return renew(item(nqn, nsid), ChangeOption.REOPEN, context);
    }

    @POST
    @Path("{nsid}/adopt")
    public Response adopt(@PathParam("nqn") String nqn, @PathParam("nsid") String nsid, RoutingContext context) {
        return renew(item(nqn, nsid), ChangeOption.ADOPT, context);
    }

    private Response renew(NamespaceItem item, ChangeOption renewal, RoutingContext context) {
        return items.act(item, renewal, draft -> draft.mentions().name(item.key()), context);
    }

    private static NamespaceItem item(String nqn, String nsid) {
        return new NamespaceItem(new NamespaceKey(nqn, Fields.integer("nsid", nsid)));
    }

    private record NamespaceItem(NamespaceKey key) implements Item<NamespaceSpec> {
        @Override
        public String describe() {
            return key.toString();
        }

        @Override
        public Class<NamespaceSpec> specType() {
            return NamespaceSpec.class;
        }

        @Override
        public @Nullable NamespaceSpec spec(Configuration config) {
            NamespaceConfig namespace = config.namespace(key);
            return namespace == null ? null : namespace.spec();
        }

        @Override
        public int maxBodyBytes() {
            return Limits.NAMESPACE_BODY_BYTES;
        }

        @Override
        public ObjectNode view(Views views, Configuration config) {
            return views.namespace(key.nqn(), requireNonNull(config.namespace(key)));
        }

        @Override
        public void put(Draft draft, NamespaceSpec spec) {
            draft.putNamespace(key, spec);
        }

        @Override
        public void delete(Draft draft) {
            draft.deleteNamespace(key);
        }
    }
}
