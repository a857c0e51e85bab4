package io.nvmeof.core.catalog;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.limit.RateLimit;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one controller shows: the namespaces that its host may see, and how good its path to each is. Immutable. */
public final class ShownNamespaces {
    /** An ANA group with its namespaces, by id. */
    public record Group(int id, AnaState state, List<Integer> namespaceIds) {}

    private final Namespaces offered;
    private final String hostNqn;
    private final Namespaces visible;
    private final Map<Integer, AnaState> stated;
    private final HostTerms terms;
    private final boolean limited;
    private final AnaState[] states = new AnaState[AnaState.MAX_GROUP + 1];

    public ShownNamespaces(Namespaces offered, String hostNqn, Map<Integer, AnaState> stated, HostTerms terms) {
        this.terms = terms;
        this.offered = offered;
        this.hostNqn = hostNqn;
        this.stated = stated;
        visible = offered.visibleTo(hostNqn);
        limited = terms.limit() != null || visible.members().stream().anyMatch(member -> member.limit() != null);
        Arrays.setAll(
                states,
                group -> terms.suspended() ? AnaState.INACCESSIBLE : stated.getOrDefault(group, AnaState.OPTIMIZED));
        // Only a path state sends a host to the other target. It covers a whole group, so none of that may work here.
        visible.members().stream()
                .collect(Collectors.toMap(
                        Namespaces.Member::anaGroup, ShownNamespaces::isOnlyElsewhere, Boolean::logicalAnd))
                .forEach((group, elsewhere) -> states[group] = elsewhere ? AnaState.INACCESSIBLE : states[group]);
    }

    private static boolean isOnlyElsewhere(Namespaces.Member member) {
        return member.namespace().definition().shared() && !member.namespace().isUsable();
    }

    /** After a namespace has gained or lost its store. */
    public ShownNamespaces renewed() {
        return new ShownNamespaces(offered, hostNqn, stated, terms);
    }

    /** @param portal null if the listener is on its way out, which leaves the path as it was */
    public ShownNamespaces next(Namespaces nowOffered, @Nullable Portal portal, HostTerms nowTerms) {
        Map<Integer, AnaState> nowStated = portal == null ? stated : portal.anaStates();
        return nowOffered.equals(offered) && nowStated.equals(stated) && nowTerms.equals(terms)
                ? this
                : new ShownNamespaces(nowOffered, hostNqn, nowStated, nowTerms);
    }

    /** Whether the host or any of its namespaces has a limit. Otherwise this is all that a command pays for limits. */
    public boolean isLimited() {
        return limited;
    }

    public @Nullable RateLimit hostLimit() {
        return terms.limit();
    }

    public @Nullable RateLimit limitOf(Namespace namespace) {
        Namespaces.Member member = visible.member(namespace.id());
        return member == null ? null : member.limit();
    }

    public Namespaces namespaces() {
        return visible;
    }

    /** The status for a command to a namespace, which is null if the host sees none of that id. */
    public int verdict(Namespaces.@Nullable Member member) {
        if (member == null) {
            return Status.INVALID_NAMESPACE;
        }
        return states[member.anaGroup()] == AnaState.INACCESSIBLE ? Status.ANA_INACCESSIBLE : Status.SUCCESS;
    }

    /** The same for a command that found its namespace under an earlier one of these. */
    public int verdictOn(Namespace found) {
        Namespaces.Member member = visible.member(found.id());
        int verdict = verdict(member);
        return verdict != Status.SUCCESS || requireNonNull(member).namespace().equals(found)
                ? verdict
                : Status.NAMESPACE_NOT_READY;
    }

    /** Those that have a namespace, by id. */
    public List<Group> groups() {
        var byGroup = new TreeMap<Integer, List<Integer>>();
        for (Namespaces.Member member : visible.members()) {
            byGroup.computeIfAbsent(member.anaGroup(), _ -> new ArrayList<>())
                    .add(member.namespace().id());
        }
        return byGroup.entrySet().stream()
                .map(group -> new Group(group.getKey(), states[group.getKey()], group.getValue()))
                .toList();
    }

    /** The ids of the namespaces that are here and, in the other, missing or in another group. */
    public IntStream unlike(ShownNamespaces other) {
        return visible.members().stream()
                .filter(own -> {
                    Namespaces.Member theirs =
                            other.visible.member(own.namespace().id());
                    return theirs == null
                            || !theirs.namespace().equals(own.namespace())
                            || theirs.anaGroup() != own.anaGroup();
                })
                .mapToInt(own -> own.namespace().id());
    }
}
