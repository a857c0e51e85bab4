package io.nvmeof.api;

import static io.nvmeof.config.field.ConfigException.invalid;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.edit.PoolEdits;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.SnapshotGroupSpec;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Statuses;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jboss.resteasy.reactive.RestPath;

/** Where pools, volumes and snapshots are found. Their data has routes of its own, which stream. */
@Path("/api/v1")
public final class PoolsResource {
    private final ControlPlane control;
    private final Statuses statuses;
    private final ImageViews views;

    PoolsResource(ControlPlane control, Statuses statuses, ImageViews views) {
        this.control = control;
        this.statuses = statuses;
        this.views = views;
    }

    @GET
    @Path("pools")
    public Response pools(RoutingContext context) {
        Call.of(context);
        return Replies.ok(control.configuration().pools().byName().values().stream()
                .map(views::of)
                .toList());
    }

    @Path("pools/{name}")
    public ObjectResource pool(@RestPath String name) {
        return new ObjectResource(ObjectKey.ofPool(name), control, statuses, views);
    }

    @GET
    @Path("volumes")
    public Response volumes(RoutingContext context) {
        Call.of(context);
        return Replies.ok(views.volumes().iterator());
    }

    @Path("volumes/{name}")
    public ImageResource volume(@RestPath String name) {
        return image(new ImageKey(name, null));
    }

    @GET
    @Path("volumes/{name}/snapshots")
    public Response snapshots(@RestPath String name, RoutingContext context) {
        Call.of(context);
        return Replies.ok(views.snapshots(name).iterator());
    }

    @Path("volumes/{name}/snapshots/{snapshot}")
    public ImageResource snapshot(@RestPath String name, @RestPath String snapshot) {
        return image(new ImageKey(name, snapshot));
    }

    @POST
    @Path("volumes/{name}/snapshots/{snapshot}/rollback")
    public Response rollBack(@RestPath String name, @RestPath String snapshot, RoutingContext context) {
        return volume(name).rollBack(snapshot, context);
    }

    /** Several volumes at one instant. */
    @PUT
    @Path("snapshots/{snapshot}")
    public Response snapshotAll(@RestPath String snapshot, RoutingContext context) {
        Call call = Call.of(context);
        SnapshotGroupSpec spec = Documents.bind(call.body(Limits.OBJECT_BODY_BYTES), SnapshotGroupSpec.class);
        List<ImageKey> keys = Fields.required(
                        "volumes", Fields.names("volumes", spec.volumes(), Limits.VOLUMES_AT_ONE_INSTANT, Fields::name))
                .stream()
                .map(volume -> new ImageKey(volume, snapshot))
                .toList();
        if (keys.isEmpty()) {
            throw invalid("volumes", "must name at least one");
        }
        boolean existed = control.configuration().pools().has(keys.getFirst());
        boolean finished = views.jobs()
                .run(
                        keys,
                        spec,
                        progress -> control.change(
                                call.actor(),
                                Set.of(),
                                draft -> new PoolEdits(draft).putSnapshots(snapshot, keys, spec),
                                progress));
        Map<String, ObjectNode> byVolume = new TreeMap<>();
        keys.forEach(key -> views.of(key).ifPresent(view -> byVolume.put(key.volume(), view)));
        return Replies.json(!finished ? 202 : existed ? 200 : 201, byVolume).build();
    }

    private ImageResource image(ImageKey key) {
        return new ImageResource(key, new ObjectResource(key.object(), control, statuses, views), control, views);
    }
}
