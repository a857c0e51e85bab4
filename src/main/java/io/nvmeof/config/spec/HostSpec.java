package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import org.jspecify.annotations.Nullable;

/** An entry of a subsystem's allow-list as an operator writes it. In a list, the NQN alone will do. */
@JsonIgnoreProperties("status")
public record HostSpec(
        @Nullable String hostNqn,
        @Nullable KeySpec dhchapKey,
        @Nullable KeySpec dhchapControllerKey,
        @Nullable Boolean authRequired,
        @Nullable Integer keyOverlapSeconds,
        @Nullable String dhchapHash,
        @Nullable String dhchapGroup) {
    @JsonCreator(mode = JsonCreator.Mode.PROPERTIES)
    public HostSpec {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static HostSpec of(String hostNqn) {
        return new HostSpec(hostNqn, null, null, null, null, null, null);
    }

    public HostSpec withKeys(@Nullable KeySpec host, @Nullable KeySpec controller) {
        return new HostSpec(hostNqn, host, controller, authRequired, keyOverlapSeconds, dhchapHash, dhchapGroup);
    }
}
