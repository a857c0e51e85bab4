package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An address on which hosts may connect.
 *
 * @param address an IP address in its shortest form; a link-local one may end in {@code %interface}
 */
public record ListenerConfig(
        String name,
        String address,
        int port,
        @Nullable Integer probePort,
        @Nullable String file) implements Owned<ListenerConfig> {

    static final int DEFAULT_PORT = 4420;
    private static final int MAX_PORT = 65_535;
    private static final Pattern ZONE = Pattern.compile("%[\\w.-]{1,15}$");
    private static final Pattern OCTAL_LOOKING = Pattern.compile("(^|\\.)0\\d");

    static ListenerConfig from(String name, ListenerSpec spec, @Nullable String file) {
        Fields.matches("name", spec.name(), name);
        return new ListenerConfig(
                Fields.name("name", name),
                canonicalAddress(Fields.required("address", spec.address())),
                Fields.inRange("port", requireNonNullElse(spec.port(), DEFAULT_PORT), 1, MAX_PORT),
                spec.probePort() == null ? null : Fields.inRange("probePort", spec.probePort(), 1, MAX_PORT),
                file);
    }

    private static String canonicalAddress(String text) {
        Matcher zone = ZONE.matcher(text);
        String suffix = zone.find() ? zone.group() : "";
        String literal = text.substring(0, text.length() - suffix.length());
        InetAddress address = literal.contains("%") ? null : NetUtil.createInetAddressFromIpAddressString(literal);
        if (address == null) {
            throw invalid("address", quote(text) + " is not an IP address; 0.0.0.0 or :: means every address");
        }
        if (!suffix.isEmpty() && !(address instanceof Inet6Address && address.isLinkLocalAddress())) {
            throw invalid("address", quote(text) + " names an interface, which only a link-local IPv6 address may");
        }
        if (!text.contains(":") && OCTAL_LOOKING.matcher(text).find()) {
            throw invalid("address", quote(text) + " has a leading zero, which some tools read as octal");
        }
        if (address.isMulticastAddress()) {
            throw invalid("address", quote(text) + " is a multicast address");
        }
        return NetUtil.toAddressString(address) + suffix;
    }

    public InetAddress inetAddress() {
        return InetAddress.ofLiteral(ZONE.matcher(address).replaceFirst(""));
    }

    /** Whether the kernel would refuse to bind both to one port. */
    boolean sharesAddressWith(ListenerConfig other) {
        boolean sameFamily = address.contains(":") == other.address.contains(":");
        return address.equals(other.address) || (sameFamily && (isWildcard() || other.isWildcard()));
    }

    private boolean isWildcard() {
        return address.equals("0.0.0.0") || address.equals("::");
    }

    public ListenerSpec spec() {
        return new ListenerSpec(name, address, port, probePort);
    }

    @Override
    public ListenerConfig withFile(@Nullable String newFile) {
        return new ListenerConfig(name, address, port, probePort, newFile);
    }
}
