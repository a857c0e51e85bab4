package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.audit.Actor;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.spec.VolumeSpec;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.pool.Jobs;
import io.nvmeof.pool.Replacement;
import io.nvmeof.pool.image.Progress;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.core.Response;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** One volume or snapshot. Beside the verbs of every object, it has the copies that may outlast a request. */
public final class ImageResource {
    private final ImageKey key;
    private final ObjectResource object;
    private final ControlPlane control;
    private final ImageViews views;

    ImageResource(ImageKey key, ObjectResource object, ControlPlane control, ImageViews views) {
        this.key = key;
        this.object = object;
        this.control = control;
        this.views = views;
    }

    @GET
    public Response get(RoutingContext context) {
        Call.of(context);
        return reply(200);
    }

    @PUT
    public Response put(RoutingContext context) {
        Call call = Call.of(context);
        Record spec = object.specIn(call);
        boolean copies = !(spec instanceof VolumeSpec volume) || volume.source() != null;
        if (copies && !control.configuration().pools().has(key)) {
            return reply(
                    views.jobs().run(List.of(key), spec, progress -> object.put(call, spec, progress)) ? 201 : 202);
        } else if (!control.configuration().pools().has(key)
                && views.jobs().running(key).isPresent()) {
            throw Jobs.busy(key);
        }
        int status =
                object.put(call, spec, new Progress()).change().before().pools().has(key) ? 200 : 201;
        views.jobs().clear(key);
        return reply(status);
    }

    @PATCH
    public Response patch(RoutingContext context) {
        return object.patch(context);
    }

    @DELETE
    public Response delete(RoutingContext context) {
        Call call = key.snapshot() == null ? Call.of(context, "purge", "force") : Call.of(context);
        Set<ChangeOption> options = EnumSet.noneOf(ChangeOption.class);
        call.parameter("purge")
                .ifPresent(_ -> options.add(call.flag("purge") ? ChangeOption.PURGE_ADOPTED : ChangeOption.KEEP_IMAGE));
        if (call.flag("force")) {
            options.add(ChangeOption.FORCE);
        }
        // A request that is refused must not have stopped anything, so only a copy that has nothing stored is
        // cancelled.
        if (!control.configuration().pools().has(key)) {
            views.jobs().cancel(key);
        }
        Response reply = object.delete(call, options);
        views.jobs().cancel(key);
        if (key.snapshot() == null) {
            views.uploads().cancel(key.volume());
        }
        return reply;
    }

    Response rollBack(String snapshot, RoutingContext context) {
        Call call = Call.of(context);
        call.checkConditions(
                () -> control.configuration().pools().volume(key.volume()).spec());
        Actor actor = call.actor();
        boolean finished = views.jobs().run(List.of(key), new VolumeSpec.Source(key.volume(), snapshot), progress -> {
            try (Replacement replacement = new Replacement(control.volumes(), key.volume())) {
                replacement.rollBack(
                        snapshot,
                        progress,
                        () -> control.record(
                                actor,
                                new Changes.Change(
                                        "rollback",
                                        "snapshot",
                                        null,
                                        new ImageKey(key.volume(), snapshot).label(),
                                        null)));
            }
        });
        return reply(finished ? 200 : 202);
    }

    private Response reply(int status) {
        // First, so that the tag is never that of later fields than those shown.
        Owned<?> stored = key.object().findIn(control.configuration());
        ObjectNode view = views.of(key).orElseThrow(() -> ConfigException.notFound(key.toString()));
        return Replies.json(status, view)
                .header("ETag", stored == null ? null : Call.tagOf(stored.spec()))
                .build();
    }
}
