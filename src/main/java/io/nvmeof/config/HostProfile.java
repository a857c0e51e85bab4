package io.nvmeof.config;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.field.Rates;
import io.nvmeof.config.spec.HostProfileSpec;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What holds for a host in every subsystem.
 *
 * @param access its NQN, and the keys for the subsystems that list it without keys of their own
 * @param groups sorted
 */
public record HostProfile(
        HostConfig access,
        List<String> groups,
        boolean suspended,
        @Nullable Rates limits,
        @Nullable String file) implements Owned<HostProfile> {
    public static HostProfile from(
            String hostNqn, HostProfileSpec spec, @Nullable HostProfile old, Instant now, @Nullable String file) {
        return new HostProfile(
                HostConfig.from(hostNqn, spec.access(), old == null ? null : old.access, now, null),
                groupsIn("groups", spec.groups()),
                Boolean.TRUE.equals(spec.suspended()),
                Rates.from(spec.limits()),
                file);
    }

    static List<String> groupsIn(String field, @Nullable List<String> names) {
        return requireNonNullElse(Fields.names(field, names, Limits.HOST_GROUPS, Fields::name), List.of());
    }

    public String hostNqn() {
        return access.hostNqn();
    }

    /** With its keys and nothing else, and owned by the API. */
    public HostProfile bare() {
        return new HostProfile(access, List.of(), false, null, null);
    }

    public HostProfile withAccess(HostConfig newAccess) {
        return new HostProfile(newAccess, groups, suspended, limits, file);
    }

    @Override
    public HostProfile withFile(@Nullable String newFile) {
        return new HostProfile(access, groups, suspended, limits, newFile);
    }

    @Override
    public HostProfileSpec spec() {
        return HostProfileSpec.of(access.spec(), groups, suspended, Rates.specOf(limits));
    }

    @Override
    public HostProfileSpec ownSpec() {
        return HostProfileSpec.of(access.ownSpec(), groups, suspended, Rates.specOf(limits));
    }
}
