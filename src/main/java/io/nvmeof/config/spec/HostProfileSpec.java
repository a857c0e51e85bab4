package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What holds for a host in every subsystem, as an operator writes it. */
@JsonIgnoreProperties("status")
public record HostProfileSpec(
        @Nullable String hostNqn,
        @Nullable KeySpec dhchapKey,
        @Nullable KeySpec dhchapControllerKey,
        @Nullable Boolean authRequired,
        @Nullable Integer keyOverlapSeconds,
        @Nullable String dhchapHash,
        @Nullable String dhchapGroup,
        @Nullable List<String> groups,
        @Nullable Boolean suspended,
        @Nullable LimitsSpec limits) {
    public static HostProfileSpec of(
            HostSpec access, @Nullable List<String> groups, @Nullable Boolean suspended, @Nullable LimitsSpec limits) {
        return new HostProfileSpec(
                access.hostNqn(),
                access.dhchapKey(),
                access.dhchapControllerKey(),
                access.authRequired(),
                access.keyOverlapSeconds(),
                access.dhchapHash(),
                access.dhchapGroup(),
                groups,
                suspended,
                limits);
    }

    /** The fields that it has in common with an entry of a subsystem's list. */
    public HostSpec access() {
        return new HostSpec(
                hostNqn, dhchapKey, dhchapControllerKey, authRequired, keyOverlapSeconds, dhchapHash, dhchapGroup);
    }

    public HostProfileSpec withKeys(@Nullable KeySpec host, @Nullable KeySpec controller) {
        return of(access().withKeys(host, controller), groups, suspended, limits);
    }
}
