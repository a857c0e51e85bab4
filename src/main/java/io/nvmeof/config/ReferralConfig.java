package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Another discovery service, which the discovery log tells hosts of. */
public record ReferralConfig(
        String name, String address, int port, @Nullable String file) implements Owned<ReferralConfig> {
    static ReferralConfig from(String name, ReferralSpec spec, @Nullable String file) {
        Fields.matches("name", spec.name(), name);
        String address = Addresses.canonical(spec.address());
        if (Addresses.isWildcard(address)) {
            throw invalid("address", "must be one that hosts can connect to, not " + address);
        }
        if (address.contains("%")) {
            throw invalid(
                    "address", quote(address) + " names an interface, which means nothing to a host; leave it out");
        }
        return new ReferralConfig(Fields.name("name", name), address, Addresses.port("port", spec.port()), file);
    }

    public InetSocketAddress socketAddress() {
        return new InetSocketAddress(Addresses.parse(address), port);
    }

    public ReferralSpec spec() {
        return new ReferralSpec(name, address, port);
    }

    @Override
    public ReferralConfig withFile(@Nullable String newFile) {
        return new ReferralConfig(name, address, port, newFile);
    }
}
