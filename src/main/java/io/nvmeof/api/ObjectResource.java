package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.api.gate.Tokens;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.edit.PolicyEdits;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.TokenSpec;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Outcome;
import io.nvmeof.control.Statuses;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.pool.image.Progress;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.core.Response;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One configured object, as its URL names it. Conditions are checked inside the change, so that none can race. */
public final class ObjectResource {
    private final ObjectKey key;
    private final ControlPlane control;
    private final Statuses statuses;
    private final ImageViews images;

    ObjectResource(ObjectKey key, ControlPlane control, Statuses statuses, ImageViews images) {
        this.images = images;
        this.key = key;
        this.control = control;
        this.statuses = statuses;
    }

    @GET
    public Response get(RoutingContext context) {
        Call.of(context);
        return reply(200, control.configuration());
    }

    @PUT
    public Response put(RoutingContext context) {
        Call call = Call.of(context);
        if (key.kind() == ObjectKey.Kind.TOKEN) {
            return putToken(call);
        }
        Proposal change = put(call, specIn(call), new Progress()).change();
        return reply(key.findIn(change.before()) == null ? 201 : 200, change.after());
    }

    /** The reply that creates it is the only place where the token ever is. */
    private Response putToken(Call call) {
        TokenSpec spec = (TokenSpec) specIn(call);
        String secret = Tokens.generate();
        Proposal change = control.change(call.actor(), Set.of(), draft -> {
                    call.checkConditions(() -> specIn(draft.before()));
                    new PolicyEdits(draft).putToken(key.name(), spec, secret);
                })
                .change();
        return key.findIn(change.before()) == null
                ? reply(201, change.after(), view -> view.put("token", secret))
                : reply(200, change.after());
    }

    Record specIn(Call call) {
        return Documents.bind(call.body(key.kind().maxBodyBytes), key.kind().specType);
    }

    Outcome put(Call call, Record spec, Progress progress) {
        return control.change(
                call.actor(),
                Set.of(),
                draft -> {
                    call.checkConditions(() -> specIn(draft.before()));
                    draft.put(key, spec);
                },
                progress);
    }

    @PATCH
    public Response patch(RoutingContext context) {
        Call call = Call.of(context);
        ObjectNode patch = call.body(key.kind().maxBodyBytes);
        Outcome outcome = control.change(call.actor(), Set.of(), draft -> {
            Owned<?> old = existingIn(draft.before());
            call.checkConditions(old::spec);
            draft.put(
                    key,
                    Documents.bind(Documents.mergePatch(Documents.tree(old.ownSpec()), patch), key.kind().specType));
        });
        return reply(200, outcome.change().after());
    }

    @DELETE
    public Response delete(RoutingContext context) {
        boolean hasDisks = key.kind() == ObjectKey.Kind.SUBSYSTEM || key.kind() == ObjectKey.Kind.NAMESPACE;
        Call call = hasDisks ? Call.of(context, "purge", "force") : Call.of(context);
        Set<ChangeOption> options = EnumSet.noneOf(ChangeOption.class);
        if (call.flag("purge")) {
            options.add(ChangeOption.PURGE);
        }
        if (call.flag("force")) {
            options.add(ChangeOption.FORCE);
        }
        return delete(call, options);
    }

    Response delete(Call call, Set<ChangeOption> options) {
        Outcome outcome = control.change(call.actor(), options, draft -> {
            call.checkConditions(() -> specIn(draft.before()));
            draft.delete(key);
            if (options.contains(ChangeOption.PURGE) && !options.contains(ChangeOption.FORCE)) {
                refuseIfInUse(draft.before());
            }
        });
        return outcome.kept().isEmpty() ? Response.noContent().build() : Replies.ok(Map.of("kept", outcome.kept()));
    }

    private void refuseIfInUse(Configuration config) {
        Collection<NamespaceConfig> disks = switch (key.findIn(config)) {
            case SubsystemConfig subsystem -> subsystem.namespaces().values();
            case NamespaceConfig namespace -> List.of(namespace);
            case null, default -> List.of();
        };
        for (String host : statuses.hostsOf(key.subsystem())) {
            for (NamespaceConfig disk : disks) {
                if (disk.enabled() && disk.shows(host)) {
                    throw ConfigException.conflict("host " + ConfigException.quote(host) + " is using "
                            + new NamespaceKey(key.subsystem(), disk.nsid())
                            + "; disconnect it first, or add force=true");
                }
            }
        }
    }

    Response renew(ChangeOption renewal, RoutingContext context) {
        Call call = Call.of(context);
        Outcome outcome = control.change(call.actor(), Set.of(renewal), draft -> {
            call.checkConditions(existingIn(draft.before())::spec);
            draft.mentions().name(key.namespace());
        });
        return reply(200, outcome.change().after());
    }

    Response reply(int status, Configuration config) {
        return reply(status, config, UnaryOperator.identity());
    }

    private Response reply(int status, Configuration config, UnaryOperator<ObjectNode> complete) {
        Owned<?> object = existingIn(config);
        return Replies.json(status, complete.apply(new Views(statuses.now(), images).of(key.subsystem(), object)))
                .header("ETag", Call.tagOf(object.spec()))
                .build();
    }

    private @Nullable Record specIn(Configuration config) {
        Owned<?> object = key.findIn(config);
        return object == null ? null : object.spec();
    }

    private Owned<?> existingIn(Configuration config) {
        return Optional.ofNullable(key.findIn(config)).orElseThrow(() -> ConfigException.notFound(key.toString()));
    }
}
