package io.nvmeof.config.edit;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.spec.KeySpec;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Brings a saved configuration, keys included, into a draft. It removes nothing. */
public final class Restoration {
    private Restoration() {}

    /** @param isMissing says whether nothing is at a path in a folder; such a disk's namespace comes back disabled */
    public static void apply(Draft draft, Configuration saved, Predicate<Path> isMissing) {
        for (PoolConfig pool : saved.pools().byName().values()) {
            KeySpec key = pool.ceph() == null ? null : new KeySpec(pool.ceph().key());
            new PoolEdits(draft).putPool(pool.name(), pool.spec().withKey(key), null);
        }
        Configuration here = saved.withPools(saved.pools()
                .withDefaultAt(requireNonNull(draft.pools.byName().get(PoolConfig.DEFAULT))
                        .place()));
        Map<NamespaceKey, NamespaceConfig> waiting = new HashMap<>();
        here.forEachNamespace((key, namespace) -> {
            String path = namespace.backend().path();
            if (namespace.enabled() && path != null && path.startsWith("/") && isMissing.test(Path.of(path))) {
                waiting.put(key, namespace.disabled());
                draft.warn(key + " is disabled, because " + ConfigException.quote(path)
                        + " is missing; restore its data, and enable it");
            }
        });
        draft.putConfig(here.withNamespaces(waiting).spec(), true);
        for (VolumeConfig old : saved.pools().volumes().values()) {
            if (!draft.before().pools().has(old.key())) {
                VolumeConfig volume = draft.pools.volume(old.name());
                draft.pools = draft.pools.with(
                        volume.asFound(volume.size(), old.origin().asRestored()));
            }
        }
        for (HostProfile old : saved.policies().hosts().values()) {
            HostProfile host = requireNonNull(draft.policies.hosts().get(old.hostNqn()));
            if (host.access().keys().equals(HostKeys.NONE)) {
                draft.policies = draft.policies.with(
                        host.withAccess(host.access().withKeys(old.access().keys())));
            }
        }
        for (SubsystemConfig subsystem : saved.subsystems().values()) {
            draft.editMembers(
                    subsystem.nqn(),
                    (_, hosts) -> subsystem
                            .hosts()
                            .forEach((nqn, old) -> hosts.computeIfPresent(
                                    nqn,
                                    (_, host) ->
                                            host.keys().equals(HostKeys.NONE) ? host.withKeys(old.keys()) : host)));
        }
    }
}
