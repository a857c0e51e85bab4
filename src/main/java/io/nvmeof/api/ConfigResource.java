package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.DataAccess;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.Owned;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.Subsystems;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.edit.Restoration;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.nvmet.NvmetImport;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.store.ConfigBackup;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.NvmetProbe;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.drive.Drives;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The whole configuration as one document. */
@Path("/api/v1/config")
public final class ConfigResource {
    @RegisterForReflection
    record Result(boolean dryRun, Iterator<Changes.Change> changes, List<String> warnings) {}

    private final ControlPlane control;
    private final Drives drives;
    private final DataAccess access;

    ConfigResource(ControlPlane control, Drives drives, DataAccess access) {
        this.access = access;
        this.control = control;
        this.drives = drives;
    }

    @GET
    public Response get(RoutingContext context) {
        Call.of(context);
        ConfigSpec spec = control.configuration().spec();
        return Replies.json(200, spec).header("ETag", Call.tagOf(spec)).build();
    }

    @PUT
    public Response put(RoutingContext context) {
        Call call = Call.of(context, "dryRun", "merge", "format", "force", "values");
        boolean dryRun = call.flag("dryRun");
        boolean merge = call.flag("merge");
        Optional<String> format = call.parameter("format");
        if (format.isPresent() && !format.get().equalsIgnoreCase("nvmetcli")) {
            throw ConfigException.invalid("format", "must be nvmetcli, or be left out");
        }
        ObjectNode body = call.body(Limits.DOCUMENT_BYTES);

        Set<ChangeOption> options = dryRun ? EnumSet.of(ChangeOption.DRY_RUN) : EnumSet.noneOf(ChangeOption.class);
        Consumer<Draft> edit;
        if (format.isPresent()) {
            options.add(ChangeOption.KEEP_MISSING_DISABLED);
            NvmetProbe probe = new NvmetProbe(drives);
            edit = draft -> NvmetImport.apply(draft, body, merge, probe);
        } else {
            ConfigSpec spec = merge ? Documents.bind(body, ConfigSpec.class) : Documents.bindWhole(body);
            edit = draft -> draft.putConfig(spec, merge);
        }
        if (call.flag("force")) {
            options.add(ChangeOption.FORCE);
            return apply(call, options, edit);
        }
        return apply(call, options, edit.andThen(draft -> refuseEmptying(draft, dryRun)));
    }

    /** An empty document is more often a template that failed than a wish. What files define does not count, as it stays anyway. */
    private static void refuseEmptying(Draft draft, boolean dryRun) {
        Configuration before = draft.before();
        if (hasAny(before.listeners(), before.referrals(), before.subsystems())
                && !hasAny(draft.listeners(), draft.referrals(), draft.subsystems())) {
            String problem =
                    "the document leaves no listener, referral, subsystem or namespace; add force=true if that is meant";
            if (!dryRun) {
                throw ConfigException.conflict(problem);
            }
            draft.warn(problem);
        }
    }

    private static boolean hasAny(
            Map<String, ListenerConfig> listeners, Map<String, ReferralConfig> referrals, Subsystems subsystems) {
        return Stream.<Stream<? extends Owned<?>>>of(
                        listeners.values().stream(),
                        referrals.values().stream(),
                        subsystems.values().stream(),
                        subsystems.values().stream().flatMap(subsystem -> subsystem.namespaces().values().stream()))
                .anyMatch(objects -> objects.anyMatch(object -> object.file() == null));
    }

    @GET
    @Path("backup")
    public Response backUp(RoutingContext context) {
        Call.of(context).requireAdmin("read a backup, which has the keys");
        return Response.ok(
                        ConfigBackup.seal(control.configuration(), access.backupPassphrase()),
                        MediaType.APPLICATION_OCTET_STREAM_TYPE)
                .header("Cache-Control", "no-store")
                .build();
    }

    @PUT
    @Path("backup")
    public Response restore(RoutingContext context) {
        Call call = Call.of(context, "dryRun");
        Configuration saved = ConfigBackup.open(call.bytes(Limits.DOCUMENT_BYTES), access.backupPassphrase());
        Set<ChangeOption> options = EnumSet.of(ChangeOption.KEEP_MISSING_DISABLED);
        if (call.flag("dryRun")) {
            options.add(ChangeOption.DRY_RUN);
        }
        // Only the first draft may ask the disks.
        Map<java.nio.file.Path, Boolean> missing = new ConcurrentHashMap<>();
        return apply(
                call,
                options,
                draft -> Restoration.apply(
                        draft, saved, path -> missing.computeIfAbsent(path, control.volumes()::isMissing)));
    }

    private Response apply(Call call, Set<ChangeOption> options, Consumer<Draft> edit) {
        boolean dryRun = options.contains(ChangeOption.DRY_RUN);
        boolean withValues = call.flag("values");
        Consumer<Draft> checked = draft -> {
            call.checkConditions(draft.before()::spec);
            edit.accept(draft);
        };
        Proposal outcome = control.change(call.actor(), options, checked).change();
        Result result = new Result(
                dryRun,
                Changes.differences(outcome.before(), outcome.after()).stream()
                        .map(withValues ? Changes.Difference::withValues : Changes.Difference::change)
                        .iterator(),
                outcome.warnings());
        return Replies.json(200, result)
                .header("ETag", Call.tagOf((dryRun ? outcome.before() : outcome.after()).spec()))
                .build();
    }
}
