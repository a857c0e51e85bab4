package io.nvmeof.config;

import org.jspecify.annotations.Nullable;

/** A host that may connect to a subsystem. */
public record HostConfig(String hostNqn, @Nullable String file) implements Owned<HostConfig> {
    static HostConfig from(String hostNqn, HostSpec spec, @Nullable String file) {
        Fields.matches("hostNqn", spec.hostNqn(), hostNqn);
        return new HostConfig(Fields.nqn("hostNqn", hostNqn), file);
    }

    public HostSpec spec() {
        return new HostSpec(hostNqn);
    }

    @Override
    public HostConfig withFile(@Nullable String newFile) {
        return new HostConfig(hostNqn, newFile);
    }
}
