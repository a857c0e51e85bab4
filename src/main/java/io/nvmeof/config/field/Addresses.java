package io.nvmeof.config.field;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.netty.util.NetUtil;
import io.nvmeof.nvme.TransportType;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** IP addresses and ports as operators write them. */
public final class Addresses {
    private static final int DEFAULT_PORT = 4420;
    private static final int MAX_PORT = 65_535;
    private static final Pattern ZONE = Pattern.compile("%[\\w.-]{1,15}$");

    private Addresses() {}

    public static int port(String field, @Nullable Integer port) {
        return Fields.inRange(field, requireNonNullElse(port, DEFAULT_PORT), 1, MAX_PORT);
    }

    public static TransportType transport(@Nullable String written) {
        return written == null ? TransportType.RDMA : Fields.choice("transport", written, TransportType.class);
    }

    /** Returns the shortest form. A link-local IPv6 address may end in {@code %interface}. */
    public static String canonical(String field, @Nullable String written) {
        String text = Fields.required(field, written);
        String bare = text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
        Matcher zone = ZONE.matcher(bare);
        String suffix = zone.find() ? zone.group() : "";
        String literal = bare.substring(0, bare.length() - suffix.length());
        InetAddress address = parseLiteral(literal)
                .orElseThrow(
                        () -> invalid(field, quote(text) + " is not an IP address, such as 192.0.2.1, 0.0.0.0 or ::"));
        if (!suffix.isEmpty() && !(address instanceof Inet6Address && address.isLinkLocalAddress())) {
            throw invalid(field, quote(text) + " names an interface, which only a link-local IPv6 address may");
        }
        if (!literal.contains(":") && !literal.equals(address.getHostAddress())) {
            throw invalid(
                    field,
                    quote(text) + " has a leading zero or fewer than four parts, which tools read in different ways");
        }
        if (address.isMulticastAddress()) {
            throw invalid(field, quote(text) + " is a multicast address");
        }
        return NetUtil.toAddressString(address) + suffix;
    }

    /** The same for an address that the discovery log tells hosts of. */
    public static String reachable(String field, @Nullable String written) {
        String address = canonical(field, written);
        if (isWildcard(address)) {
            throw invalid(field, "must be one that hosts can connect to, not " + address);
        }
        if (address.contains("%")) {
            throw invalid(field, quote(address) + " names an interface, which means nothing to a host; leave it out");
        }
        return address;
    }

    private static Optional<InetAddress> parseLiteral(String literal) {
        try {
            return literal.contains("%") ? Optional.empty() : Optional.of(InetAddress.ofLiteral(literal));
        } catch (IllegalArgumentException notAnAddress) {
            return Optional.empty();
        }
    }

    public static boolean isWildcard(String address) {
        return address.equals("0.0.0.0") || address.equals("::");
    }
}
