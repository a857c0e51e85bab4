package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.field.Addresses;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.nvme.TransportType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Another discovery service, which the discovery log tells hosts of.
 *
 * @param portId of a port of that service, so it need not differ from any here
 * @param listeners those whose discovery logs have it, or null for all
 */
public record ReferralConfig(
        String name,
        TransportType transport,
        String address,
        int port,
        int portId,
        @Nullable List<String> listeners,
        @Nullable String file)
        implements Owned<ReferralConfig> {
    public ReferralConfig {
        transport = requireNonNullElse(transport, TransportType.RDMA);
        listeners = listeners == null ? null : List.copyOf(listeners);
    }

    public static ReferralConfig from(
            String name, ReferralSpec spec, @Nullable ReferralConfig old, @Nullable String file) {
        Fields.matches("name", spec.name(), name);
        String address = Addresses.reachable("address", spec.address());
        int port = Addresses.port("port", spec.port());
        TransportType transport = Addresses.transport(spec.transport());
        return new ReferralConfig(
                Fields.name("name", name),
                transport,
                address,
                port,
                PortIds.statedOr(
                        spec.portId(), old == null ? PortIds.derivedFrom(transport, address, port) : old.portId),
                Fields.names("listeners", spec.listeners(), Limits.LISTENERS, Fields::name),
                file);
    }

    /** A listener may be deleted and made again under a referral, so a name that none has is only worth a warning. */
    public Stream<String> warnings(Set<String> existingListeners) {
        return (listeners == null ? Stream.<String>empty() : listeners.stream())
                .filter(listener -> !existingListeners.contains(listener))
                .map(listener -> "referral " + quote(name) + " names the listener " + quote(listener)
                        + ", which does not exist");
    }

    ReferralConfig withPortId(int id) {
        return new ReferralConfig(name, transport, address, port, id, listeners, file);
    }

    @Override
    public ReferralSpec spec() {
        return new ReferralSpec(name, Fields.label(transport), address, port, portId, listeners);
    }

    @Override
    public ReferralConfig withFile(@Nullable String newFile) {
        return new ReferralConfig(name, transport, address, port, portId, listeners, newFile);
    }
}
