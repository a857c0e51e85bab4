package io.nvmeof.api;

import static java.util.Objects.requireNonNull;

import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.edit.NamespaceIds;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Statuses;
import io.nvmeof.drive.ChangeOption;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** Where each kind of configured object is found. {@link ObjectResource} gives them all the same verbs. */
@Path("/api/v1")
public final class ObjectsResource {
    private final ControlPlane control;
    private final Statuses statuses;
    private final ImageViews images;

    ObjectsResource(ControlPlane control, Statuses statuses, ImageViews images) {
        this.images = images;
        this.control = control;
        this.statuses = statuses;
    }

    @GET
    @Path("listeners")
    public Response listeners(RoutingContext context) {
        return list(context, "", control.configuration().listeners());
    }

    @Path("listeners/{name}")
    public ObjectResource listener(@RestPath String name) {
        return object(ObjectKey.ofListener(name));
    }

    @GET
    @Path("referrals")
    public Response referrals(RoutingContext context) {
        return list(context, "", control.configuration().referrals());
    }

    @Path("referrals/{name}")
    public ObjectResource referral(@RestPath String name) {
        return object(ObjectKey.ofReferral(name));
    }

    @GET
    @Path("hosts")
    public Response profiles(RoutingContext context) {
        return list(context, "", control.configuration().policies().hosts());
    }

    @Path("hosts/{hostNqn}")
    public ObjectResource profile(@RestPath String hostNqn) {
        return object(ObjectKey.ofHostProfile(hostNqn));
    }

    @GET
    @Path("tokens")
    public Response tokens(RoutingContext context) {
        return list(context, "", control.configuration().policies().tokens());
    }

    @Path("tokens/{name}")
    public ObjectResource token(@RestPath String name) {
        return object(ObjectKey.ofToken(name));
    }

    @GET
    @Path("subsystems")
    public Response subsystems(RoutingContext context) {
        return list(context, "", control.configuration().subsystems());
    }

    @Path("subsystems/{nqn}")
    public ObjectResource subsystem(@RestPath String nqn) {
        return object(ObjectKey.ofSubsystem(nqn));
    }

    @GET
    @Path("subsystems/{nqn}/hosts")
    public Response hosts(@RestPath String nqn, RoutingContext context) {
        return list(context, nqn, control.configuration().subsystem(nqn).hosts());
    }

    @Path("subsystems/{nqn}/hosts/{hostNqn}")
    public ObjectResource host(@RestPath String nqn, @RestPath String hostNqn) {
        return object(ObjectKey.ofHost(nqn, hostNqn));
    }

    @GET
    @Path("subsystems/{nqn}/namespaces")
    public Response namespaces(@RestPath String nqn, RoutingContext context) {
        return list(context, nqn, control.configuration().subsystem(nqn).namespaces());
    }

    @POST
    @Path("subsystems/{nqn}/namespaces")
    public Response addNamespace(@RestPath String nqn, RoutingContext context) {
        Call call = Call.of(context);
        NamespaceSpec spec = Documents.bind(call.body(Limits.NAMESPACE_BODY_BYTES), NamespaceSpec.class);
        AtomicReference<@Nullable ObjectKey> chosen = new AtomicReference<>();
        Proposal change = control.change(
                        call.actor(), Set.of(), draft -> chosen.set(NamespaceIds.put(draft, nqn, spec)))
                .change();
        ObjectKey key = requireNonNull(chosen.get());
        return object(key).reply(key.findIn(change.before()) == null ? 201 : 200, change.after());
    }

    @Path("subsystems/{nqn}/namespaces/{nsid}")
    public ObjectResource namespace(@RestPath String nqn, @RestPath String nsid) {
        return object(ObjectKey.ofNamespace(nqn, Fields.integer("nsid", nsid)));
    }

    @POST
    @Path("subsystems/{nqn}/namespaces/{nsid}/reopen")
    public Response reopen(@RestPath String nqn, @RestPath String nsid, RoutingContext context) {
        return namespace(nqn, nsid).renew(ChangeOption.REOPEN, context);
    }

    @POST
    @Path("subsystems/{nqn}/namespaces/{nsid}/adopt")
    public Response adopt(@RestPath String nqn, @RestPath String nsid, RoutingContext context) {
        return namespace(nqn, nsid).renew(ChangeOption.ADOPT, context);
    }

    private ObjectResource object(ObjectKey key) {
        return new ObjectResource(key, control, statuses, images);
    }

    private Response list(RoutingContext context, String nqn, Map<?, ? extends Owned<?>> objects) {
        Call.of(context);
        return Replies.ok(new Views(statuses.now(), images).all(nqn, objects));
    }
}
