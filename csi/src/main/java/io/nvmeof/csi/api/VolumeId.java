package io.nvmeof.csi.api;

import static io.grpc.Status.Code.NOT_FOUND;
import static io.nvmeof.csi.api.Calls.refuse;
import static io.nvmeof.csi.api.Calls.required;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The id of a volume or a snapshot, as {@code TARGET/NAME}. Kubernetes stores it, so its form must not change. */
public record VolumeId(String target, String name) {
    public static final String NQN_PREFIX = "nqn.2026-01.io.nvmeof:";
    private static final String VOLUME = "csi-v-";
    private static final String SNAPSHOT = "csi-s-";
    private static final Pattern FORM = Pattern.compile("([^/]+)/(csi-[vs]-[a-z0-9_-]{1,57})");
    private static final Pattern READABLE = Pattern.compile("[a-z0-9-]{1,57}");
    private static final int DIGEST_BYTES = 20;

    /** Nothing for an id that this driver cannot have given out. */
    public static Optional<VolumeId> parse(String id, boolean snapshot) {
        Matcher parts = FORM.matcher(id);
        return parts.matches()
                ? Optional.of(new VolumeId(parts.group(1), parts.group(2)))
                        .filter(found -> found.name.startsWith(snapshot ? SNAPSHOT : VOLUME))
                : Optional.empty();
    }

    public static VolumeId of(String id, boolean snapshot) {
        return parse(required("an id", id), snapshot)
                .orElseThrow(() -> refuse(NOT_FOUND, "there is no " + (snapshot ? "snapshot " : "volume ") + id));
    }

    /** What the target calls the volume or the snapshot that a request names so. */
    public static String nameFor(String requested, boolean snapshot) {
        return (snapshot ? SNAPSHOT : VOLUME)
                + (READABLE.matcher(requested).matches()
                        ? requested
                        : "_" + HexFormat.of().formatHex(HostKeys.digest(requested.getBytes(UTF_8)), 0, DIGEST_BYTES));
    }

    public String subsystemNqn() {
        return NQN_PREFIX + name;
    }

    @Override
    public String toString() {
        return target + "/" + name;
    }
}
