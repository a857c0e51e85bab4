package io.nvmeof.csi.api;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node's id, as {@code NAME/PUBLIC-VALUE}, and the host NQNs that it is given. */
public record NodeId(String name, String publicValue) {
    /** With the rest, that fits the 192 bytes of an id in older kubelets, and the 223 of an NQN. */
    private static final int NAME_CHARS = 100;

    private static final int MARK_DIGITS = 16;
    private static final Pattern FORM = Pattern.compile("([a-z0-9.-]{1,100})/([0-9a-f]{64})");

    public static NodeId of(String nodeName, byte[] secret) {
        return new NodeId(
                nodeName.substring(0, Math.min(NAME_CHARS, nodeName.length())), HostKeys.publicValueOf(secret));
    }

    public static Optional<NodeId> parse(String id) {
        Matcher parts = FORM.matcher(id);
        return parts.matches() ? Optional.of(new NodeId(parts.group(1), parts.group(2))) : Optional.empty();
    }

    /** Every publication has a host NQN of its own, so what is left of an earlier one never gets in again. */
    public String hostNqn(String controllersPublicValue) {
        return hostPrefix() + publicValue.substring(0, MARK_DIGITS) + ":" + controllersPublicValue;
    }

    /** Whether the NQN was made for this node, also if under a secret that it has lost. */
    public boolean had(String hostNqn) {
        return hostNqn.startsWith(hostPrefix());
    }

    /** Whether this node can work out the NQN's keys. */
    public boolean has(String hostNqn) {
        return hostNqn.startsWith(hostNqn(""));
    }

    public static String publicValueIn(String hostNqn) {
        return hostNqn.substring(hostNqn.lastIndexOf(':') + 1);
    }

    private String hostPrefix() {
        return VolumeId.NQN_PREFIX + "csi-node:" + name + ":";
    }

    @Override
    public String toString() {
        return name + "/" + publicValue;
    }
}
