package io.nvmeof.config.edit;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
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
                each(
                        stated.listeners(),
                        ListenerSpec::name,
                        old.listeners(),
                        (config, own) -> over(config.spec(), own)),
                each(
                        stated.referrals(),
                        ReferralSpec::name,
                        old.referrals(),
                        (config, own) -> over(config.spec(), own)),
                each(stated.subsystems(), SubsystemSpec::nqn, old.subsystems(), Merges::over));
    }

    private static ListenerSpec over(ListenerSpec old, ListenerSpec stated) {
        Map<String, @Nullable String> states = new LinkedHashMap<>();
        states.putAll(requireNonNull(old.anaStates()));
        if (stated.anaStates() != null) {
            states.putAll(stated.anaStates());
        }
        return new ListenerSpec(
                old.name(),
                or(stated.transport(), old.transport()),
                or(stated.address(), old.address()),
                or(stated.port(), old.port()),
                or(stated.probePort(), old.probePort()),
                or(stated.tos(), old.tos()),
                stated.portId(),
                or(stated.discovery(), old.discovery()),
                states);
    }

    private static ReferralSpec over(ReferralSpec old, ReferralSpec stated) {
        return new ReferralSpec(
                old.name(),
                or(stated.transport(), old.transport()),
                or(stated.address(), old.address()),
                or(stated.port(), old.port()),
                stated.portId(),
                or(stated.listeners(), old.listeners()));
    }

    private static SubsystemSpec over(SubsystemConfig old, SubsystemSpec stated) {
        return new SubsystemSpec(
                old.nqn(),
                or(stated.allowAnyHost(), old.allowAnyHost()),
                or(stated.listeners(), old.listeners()),
                stated.serial(),
                or(stated.model(), old.model()),
                or(stated.controllerIdMin(), old.controllerIdMin()),
                or(stated.controllerIdMax(), old.controllerIdMax()),
                each(
                        stated.namespaces(),
                        NamespaceSpec::nsid,
                        old.namespaces(),
                        (config, own) -> over(config.spec(), own)),
                each(stated.hosts(), HostSpec::hostNqn, old.hosts(), (config, own) -> over(config.spec(), own)));
    }

    private static NamespaceSpec over(NamespaceSpec old, NamespaceSpec stated) {
        return new NamespaceSpec(
                old.nsid(),
                or(stated.backend(), old.backend()),
                stated.blockSize(),
                stated.uuid(),
                stated.nguid(),
                stated.eui64(),
                or(stated.readOnly(), old.readOnly()),
                or(stated.enabled(), old.enabled()),
                or(stated.anaGroup(), old.anaGroup()),
                or(stated.shared(), old.shared()),
                or(stated.hosts(), old.hosts()));
    }

    private static HostSpec over(HostSpec old, HostSpec stated) {
        return new HostSpec(
                old.hostNqn(),
                stated.dhchapKey(),
                stated.dhchapControllerKey(),
                stated.authRequired(),
                or(stated.keyOverlapSeconds(), old.keyOverlapSeconds()),
                or(stated.dhchapHash(), old.dhchapHash()),
                or(stated.dhchapGroup(), old.dhchapGroup()));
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

    private static <T> @Nullable T or(@Nullable T stated, @Nullable T old) {
        return stated != null ? stated : old;
    }
}
