package io.nvmeof.core.catalog;

import io.nvmeof.core.limit.RateLimit;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.nvme.AnaState;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A subsystem's active namespaces. Immutable; a look-up does not allocate. */
public final class Namespaces {
    public static final Namespaces NONE = new Namespaces(List.of());

    /**
     * A namespace with what can change about it while it is served.
     *
     * @param hosts the NQNs of the hosts that see it, or null for all that the subsystem allows
     */
    public record Member(
            Namespace namespace,
            int anaGroup,
            @Nullable Set<String> hosts,
            @Nullable RateLimit limit) {
        public Member {
            Objects.checkIndex(anaGroup - 1, AnaState.MAX_GROUP);
            hosts = hosts == null ? null : Set.copyOf(hosts);
        }

        boolean isVisibleTo(String hostNqn) {
            return hosts == null || hosts.contains(hostNqn);
        }
    }

    private final List<Member> members;
    private final int[] ids;

    public Namespaces(Collection<Member> unordered) {
        members = unordered.stream()
                .sorted(Comparator.comparingInt(member -> member.namespace().id()))
                .toList();
        ids = members.stream().mapToInt(member -> member.namespace().id()).toArray();
    }

    public boolean hasSameMembersAs(Namespaces other) {
        return members.equals(other.members);
    }

    public Namespaces visibleTo(String hostNqn) {
        List<Member> visible =
                members.stream().filter(member -> member.isVisibleTo(hostNqn)).toList();
        return visible.size() == members.size() ? this : new Namespaces(visible);
    }

    public Namespaces without(Set<Integer> unwantedIds) {
        return new Namespaces(members.stream()
                .filter(member -> !unwantedIds.contains(member.namespace().id()))
                .toList());
    }

    @Nullable
    public Member member(int id) {
        int index = Arrays.binarySearch(ids, id);
        return index < 0 ? null : members.get(index);
    }

    @Nullable
    public Namespace find(int id) {
        Member member = member(id);
        return member == null ? null : member.namespace();
    }

    /** By id. */
    List<Member> members() {
        return members;
    }

    /** By id. */
    public List<Namespace> all() {
        return members.stream().map(Member::namespace).toList();
    }
}
