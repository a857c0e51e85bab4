package io.nvmeof.config;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.netty.util.NetUtil;
import java.util.regex.Pattern;

/**
 * An address on which hosts may connect.
 *
 * @param address an IP address in its shortest form
 */
public record ListenerConfig(
        String name,
        String address,
        int port,
        @Nullable Integer probePort,
        @Nullable String file) implements Owned<ListenerConfig> {

    static final int DEFAULT_PORT = 4420;
    private static final int MAX_PORT = 65_535;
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
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(text);
        if (address == null) {
            throw invalid("address", quote(text) + " is not an IP address; 0.0.0.0 or :: means every address");
        }
        if (text.contains("%")) {
            throw invalid("address", quote(text) + " has a scope, which is not supported; listen on :: instead");
        }
        if (!text.contains(":") && OCTAL_LOOKING.matcher(text).find()) {
            throw invalid("address", quote(text) + " has a leading zero, which some tools read as octal");
        }
        if (address.isMulticastAddress()) {
            throw invalid("address", quote(text) + " is a multicast address");
        }
        return NetUtil.toAddressString(address);
    }

    public InetAddress inetAddress() {
        return InetAddress.ofLiteral(address);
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
