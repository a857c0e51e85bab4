package io.nvmeof.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.nvmeof.api.gate.Call;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.edit.PolicyEdits;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.format.Documents;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Statuses;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes every path through this node inaccessible, whoever defines its listeners, and open again. */
@Path("/api/v1/drain")
public final class DrainResource {
    /** @param withoutOtherPath the enabled namespaces that no other target serves, whose hosts wait while the node is drained */
    @RegisterForReflection
    record Drain(boolean drained, @Nullable String since, List<Stranded> withoutOtherPath) {}

    /** @param hosts those that are connected and see it */
    @RegisterForReflection
    record Stranded(String subsystem, int nsid, @Nullable String volume, List<String> hosts) {}

    /** A PUT needs no body, and takes that of a GET. */
    @RegisterForReflection
    @JsonIgnoreProperties({"since", "withoutOtherPath"})
    record Asked(@Nullable Boolean drained) {}

    private final ControlPlane control;
    private final Statuses statuses;

    DrainResource(ControlPlane control, Statuses statuses) {
        this.control = control;
        this.statuses = statuses;
    }

    @GET
    public Response get(RoutingContext context) {
        Call.of(context);
        return reply(control.configuration());
    }

    /** Like every change that forbids writes, it returns once none is in flight. */
    @PUT
    public Response drain(RoutingContext context) {
        Call call = Call.of(context);
        if (call.bytes(Limits.OBJECT_BODY_BYTES).length > 0
                && Boolean.FALSE.equals(Documents.bind(call.body(Limits.OBJECT_BODY_BYTES), Asked.class)
                        .drained())) {
            throw ConfigException.invalid("drained", "cannot be false; end a drain with DELETE");
        }
        return reply(set(call, true));
    }

    @DELETE
    public Response end(RoutingContext context) {
        set(Call.of(context), false);
        return Response.noContent().build();
    }

    private Configuration set(Call call, boolean drained) {
        return control.change(call.actor(), Set.of(), draft -> new PolicyEdits(draft).setDrained(drained))
                .change()
                .after();
    }

    private Response reply(Configuration config) {
        List<Stranded> stranded = new ArrayList<>();
        for (SubsystemConfig subsystem : config.subsystems().values()) {
            List<String> hosts = statuses.hostsOf(subsystem.nqn());
            subsystem.namespaces().values().stream()
                    .filter(disk -> disk.enabled() && !disk.shared())
                    .forEach(disk -> stranded.add(new Stranded(
                            subsystem.nqn(),
                            disk.nsid(),
                            disk.backend().spec().volume(),
                            hosts.stream().filter(disk::shows).toList())));
        }
        Long since = config.policies().drainedEpochSecond();
        return Replies.ok(new Drain(
                since != null,
                since == null ? null : Instant.ofEpochSecond(since).toString(),
                stranded));
    }
}
