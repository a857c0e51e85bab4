package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole configuration as an operator writes it, in a file or for {@code PUT /config}. */
@JsonIgnoreProperties("status")
public record ConfigSpec(
        @Nullable List<ListenerSpec> listeners,
        @Nullable List<ReferralSpec> referrals,
        @Nullable List<PoolSpec> pools,
        @Nullable List<VolumeSpec> volumes,
        @Nullable List<HostProfileSpec> hosts,
        @Nullable List<SubsystemSpec> subsystems) {
    public static final ConfigSpec EMPTY = new ConfigSpec(List.of(), List.of(), null, null, null, List.of());
}
