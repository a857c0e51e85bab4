package io.nvmeof.config.edit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.Owned;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.spec.VolumeSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fills what a document leaves out from the objects that exist, so that a merge takes no restriction away. */
final class Merges {
    private Merges() {}

    static ConfigSpec over(Configuration old, ConfigSpec stated) {
        return new ConfigSpec(
                each(stated.listeners(), ListenerSpec::name, old.listeners(), Merges::fields),
                each(stated.referrals(), ReferralSpec::name, old.referrals(), Merges::fields),
                each(
                        stated.pools(),
                        PoolSpec::name,
                        old.pools().byName(),
                        (pool, spec) -> fields(pool, spec.withKey(null)).withKey(spec.key())),
                each(stated.volumes(), VolumeSpec::name, old.pools().volumes(), Merges::fields),
                each(
                        stated.hosts(),
                        HostProfileSpec::hostNqn,
                        old.policies().hosts(),
                        (host, spec) -> fields(host, spec.withKeys(null, null))
                                .withKeys(spec.dhchapKey(), spec.dhchapControllerKey())),
                each(stated.subsystems(), SubsystemSpec::nqn, old.subsystems(), Merges::subsystem));
    }

    private static SubsystemSpec subsystem(SubsystemConfig old, SubsystemSpec stated) {
        return fields(old, stated.withMembers(null, null))
                .withMembers(
                        each(stated.namespaces(), NamespaceSpec::nsid, old.namespaces(), Merges::fields),
                        each(stated.hosts(), HostSpec::hostNqn, old.hosts(), Merges::host));
    }

    /** A key has no form in a tree. */
    private static HostSpec host(HostConfig old, HostSpec stated) {
        return fields(old, stated.withKeys(null, null)).withKeys(stated.dhchapKey(), stated.dhchapControllerKey());
    }

    /** A field that is stated replaces the old one whole, but for a listener's states, which are merged by group. */
    private static <S extends Record> S fields(Owned<?> old, S stated) {
        ObjectNode merged = Documents.tree(old.ownSpec());
        ObjectNode own = Documents.tree(stated);
        if (own.remove("anaStates") instanceof ObjectNode states) {
            merged.withObjectProperty("anaStates").setAll(states);
        }
        return Documents.rebind(stated, merged.setAll(own));
    }

    private static <K, C, S> @Nullable List<S> each(
            @Nullable List<S> specs, Function<S, @Nullable K> keyOf, Map<K, C> existing, BiFunction<C, S, S> merge) {
        if (specs == null) {
            return null;
        }
        List<S> merged = new ArrayList<>();
        for (S spec : specs) {
            K key = keyOf.apply(spec);
            C old = key == null ? null : existing.get(key);
            merged.add(old == null ? spec : merge.apply(old, spec));
        }
        return merged;
    }
}
