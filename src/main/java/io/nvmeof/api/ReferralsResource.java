package io.nvmeof.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.spec.ReferralSpec;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** The other discovery services that hosts are told of. */
@Path("/api/v1/referrals")
public final class ReferralsResource {
    private final Items items;

    ReferralsResource(Items items) {
        this.items = items;
    }

    @GET
    public Response list(RoutingContext context) {
        return items.list(
                (views, config) -> config.referrals().values().stream().map(views::referral), context);
    }

    @GET
    @Path("{name}")
    public Response get(@PathParam("name") String name, RoutingContext context) {
        return items.get(new ReferralItem(name), context);
    }

    @PUT
    @Path("{name}")
    public Response put(@PathParam("name") String name, RoutingContext context) {
        return items.put(new ReferralItem(name), context);
    }

    @PATCH
    @Path("{name}")
    public Response patch(@PathParam("name") String name, RoutingContext context) {
        return items.patch(new ReferralItem(name), context);
    }

    @DELETE
    @Path("{name}")
    public Response delete(@PathParam("name") String name, RoutingContext context) {
        return items.delete(new ReferralItem(name), Call.of(context));
    }

    private record ReferralItem(String name) implements Item<ReferralSpec> {
        @Override
        public String describe() {
            return "referral " + ConfigException.quote(name);
        }

        @Override
        public Class<ReferralSpec> specType() {
            return ReferralSpec.class;
        }

        @Override
        public @Nullable ReferralSpec spec(Configuration config) {
            ReferralConfig referral = config.referrals().get(name);
            return referral == null ? null : referral.spec();
        }

        @Override
        public ObjectNode view(Views views, Configuration config) {
            return views.referral(requireNonNull(config.referrals().get(name)));
        }

        @Override
        public void put(Draft draft, ReferralSpec spec) {
            draft.putReferral(name, spec);
        }

        @Override
        public void delete(Draft draft) {
            draft.deleteReferral(name);
        }
    }
}
