package io.nvmeof.config.edit;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.SubsystemConfig;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A finished {@link Draft}: a configuration that is valid, and not yet stored. */
public record Proposal(Configuration before, Configuration after, Mentions mentions, List<String> warnings) {
    /** The hosts that lose their way into a subsystem, because they leave its list. */
    public Set<ObjectKey> revokedHosts() {
        Set<ObjectKey> revoked = new HashSet<>();
        before.subsystems().notIn(after.subsystems()).forEach((nqn, old) -> {
            SubsystemConfig next = after.subsystems().get(nqn);
            if (next == null || !next.allowAnyHost()) {
                old.hosts().keySet().stream()
                        .filter(host -> after.host(nqn, host) == null)
                        .forEach(host -> revoked.add(ObjectKey.ofHost(nqn, host)));
            }
        });
        return revoked;
    }
}
