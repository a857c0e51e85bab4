package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.ALREADY_EXISTS;
import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.csi.api.HostKeys;
import io.nvmeof.csi.api.NodeId;
import io.nvmeof.csi.api.Publication;
import io.nvmeof.csi.api.Rest;
import io.nvmeof.csi.api.Use;
import io.nvmeof.csi.api.VolumeId;
import jakarta.inject.Singleton;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** Lets nodes in and fences them. A volume has a subsystem of its own for as long as it is published, whose hosts are its nodes. */
@Singleton
record Publisher(Targets targets) {
    /** A subsystem's model is where it remembers that several nodes may have it. */
    private static final String SHARED_MODEL = "nvmeof-csi shared";

    private static final String MODEL = "nvmeof-csi";

    /** A blank file may have a block for its attributes. */
    private static final long MOST_BLANK_BYTES = 4096;

    Publication publish(VolumeId id, NodeId node, Use use, Parameters parameters) {
        Target target = targets.of(id);
        Stored volume = Stored.of(target, id).requireReady();
        List<Publication.Route> paths = Routes.to(target, parameters);
        if (paths.isEmpty()) {
            throw refuse(
                    UNAVAILABLE,
                    "the target " + target.name() + " has no listener with an address for "
                            + String.join(" or ", parameters.transports()));
        }
        JsonNode subsystem = target.findTagged(pathOf(id))
                .map(found -> join(target, id, found, node, use, parameters))
                .orElseGet(() -> export(target, id, node, use, parameters));
        JsonNode host = subsystem
                .path("hosts")
                .valueStream()
                .filter(each -> node.has(each.path("hostNqn").asText()))
                .findFirst()
                .orElseThrow();
        return new Publication(
                host.path("hostNqn").asText(),
                UUID.fromString(subsystem.at("/namespaces/0/uuid").asText()),
                paths,
                host.path("authRequired").asBoolean(),
                parameters.ioQueues(),
                volume.json().at("/status/allocatedBytes").asLong(Long.MAX_VALUE) <= MOST_BLANK_BYTES);
    }

    private static JsonNode export(Target target, VolumeId id, NodeId node, Use use, Parameters parameters) {
        var namespace =
                Map.of("nsid", 1, "backend", Map.of("type", "volume", "volume", id.name()), "readOnly", use.readOnly());
        var subsystem = Map.of(
                "model",
                use.shared() ? SHARED_MODEL : MODEL,
                "namespaces",
                List.of(namespace),
                "hosts",
                List.of(newHost(node, parameters)));
        return target.send("PUT", pathOf(id), subsystem, Map.of("If-None-Match", "*"), FAILED_PRECONDITION);
    }

    private static JsonNode join(
            Target target, VolumeId id, Rest.Answer found, NodeId node, Use use, Parameters parameters) {
        JsonNode subsystem = found.body();
        List<String> hosts = hostsOf(subsystem);
        boolean shared = subsystem.path("model").asText().equals(SHARED_MODEL);
        boolean alike =
                shared == use.shared() && subsystem.at("/namespaces/0/readOnly").asBoolean() == use.readOnly();
        if (!subsystem.at("/namespaces/0/backend/volume").asText().equals(id.name())) {
            throw refuse(
                    FAILED_PRECONDITION,
                    "the subsystem " + id.subsystemNqn() + " no longer has its volume; delete it on the target");
        } else if (hosts.stream().anyMatch(node::has)) {
            if (!alike) {
                throw refuse(ALREADY_EXISTS, id + " is published to this node in another mode");
            }
            return subsystem;
        } else if (!alike || (!shared && !hosts.isEmpty())) {
            throw refuse(FAILED_PRECONDITION, id + " is still published to " + hosts);
        }
        List<Object> all = new ArrayList<>(hosts);
        all.add(newHost(node, parameters));
        return target.send("PATCH", pathOf(id), Map.of("hosts", all), unchanged(found), FAILED_PRECONDITION);
    }

    private static Map<String, String> newHost(NodeId node, Parameters parameters) {
        byte[] secret = HostKeys.newSecret();
        String nqn = node.hostNqn(HostKeys.publicValueOf(secret));
        HostKeys keys = HostKeys.agree(secret, node.publicValue(), nqn);
        return parameters.authentication()
                ? Map.of("hostNqn", nqn, "dhchapKey", keys.host(), "dhchapControllerKey", keys.controller())
                : Map.of("hostNqn", nqn);
    }

    /**
     * Returns only once no write of the node's can land. A target answers a removal, also a repeated one, no sooner than that.
     *
     * @param leaving chooses among the host NQNs
     */
    void unpublish(VolumeId id, Predicate<String> leaving) {
        Target target = targets.of(id);
        Optional<Rest.Answer> found = target.findTagged(pathOf(id));
        List<String> hosts = found.map(answer -> hostsOf(answer.body())).orElse(List.of());
        if (hosts.stream().allMatch(leaving)) {
            // With none there, the condition keeps this from removing what another controller has made since.
            target.send(
                    "DELETE",
                    pathOf(id),
                    null,
                    found.map(Publisher::unchanged).orElse(Map.of("If-None-Match", "*")),
                    FAILED_PRECONDITION);
            return;
        }
        List<String> gone = hosts.stream().filter(leaving).toList();
        for (String host : gone.isEmpty() ? List.of(VolumeId.NQN_PREFIX + "nobody") : gone) {
            target.send(
                    "DELETE",
                    pathOf(id) + "/hosts/" + URLEncoder.encode(host, UTF_8).replace("+", "%20"),
                    null,
                    FAILED_PRECONDITION);
        }
    }

    private static Map<String, String> unchanged(Rest.Answer found) {
        return Map.of("If-Match", found.tag().orElseThrow());
    }

    private static List<String> hostsOf(JsonNode subsystem) {
        return subsystem
                .path("hosts")
                .valueStream()
                .map(host -> host.path("hostNqn").asText())
                .toList();
    }

    private static String pathOf(VolumeId id) {
        return "/subsystems/" + id.subsystemNqn();
    }
}
