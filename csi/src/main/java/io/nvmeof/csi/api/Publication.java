package io.nvmeof.csi.api;

import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.nvmeof.csi.api.Calls.refuse;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a node needs to connect, and no secret. Kubernetes stores it in the VolumeAttachment, so its form must not change.
 *
 * @param paths those of the transport that is tried first come first
 * @param blank whether the target had no data for the volume when it was published
 */
public record Publication(
        String hostNqn, UUID uuid, List<Route> paths, boolean authenticated, int ioQueues, boolean blank) {
    private static final Pattern HOST_NQN = Pattern.compile("[a-z0-9.:-]{1,158}:[0-9a-f]{64}");
    private static final Pattern ROUTE = Pattern.compile("(rdma|tcp)/([0-9A-Fa-f.:]{2,45})/(\\d{1,5})");

    public record Route(String transport, String address, int port) {
        @Override
        public String toString() {
            return transport + "/" + address + "/" + port;
        }
    }

    public Map<String, String> asContext() {
        return Map.of(
                "hostNqn",
                hostNqn,
                "uuid",
                uuid.toString(),
                "paths",
                paths.stream().map(Route::toString).collect(Collectors.joining(" ")),
                "authenticated",
                Boolean.toString(authenticated),
                "ioQueues",
                Integer.toString(ioQueues),
                "blank",
                Boolean.toString(blank));
    }

    /** Its values go into the kernel's list of options, so nothing passes that could be a separator there. */
    public static Publication of(Map<String, String> context) {
        try {
            List<Route> paths = Stream.of(context.getOrDefault("paths", "").split(" "))
                    .map(text -> matching(ROUTE, text))
                    .map(parts -> new Route(parts.group(1), parts.group(2), Integer.parseInt(parts.group(3))))
                    .toList();
            return new Publication(
                    matching(HOST_NQN, context.getOrDefault("hostNqn", "")).group(),
                    UUID.fromString(context.getOrDefault("uuid", "")),
                    paths,
                    !"false".equals(context.get("authenticated")),
                    Integer.parseInt(context.getOrDefault("ioQueues", "")),
                    "true".equals(context.get("blank")));
        } catch (IllegalArgumentException e) {
            throw refuse(
                    INVALID_ARGUMENT, "publish_context is not what this driver's controller gives: " + e.getMessage());
        }
    }

    private static Matcher matching(Pattern form, String text) {
        Matcher parts = form.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("it has '" + text + "'");
        }
        return parts;
    }
}
