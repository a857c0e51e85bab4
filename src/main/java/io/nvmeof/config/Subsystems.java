package io.nvmeof.config;

import static java.util.Objects.requireNonNull;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.pcollections.ConsPStack;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PStack;

/**
 * A configuration's subsystems, in the order of their NQNs. Immutable. A changed copy shares all that stays, so making it
 * and comparing it with the original look only at the subsystems that differ.
 */
public final class Subsystems extends AbstractMap<String, SubsystemConfig> {
    public static final Subsystems NONE = new Subsystems(new SubsystemConfig[0], Totals.NONE, HashTreePMap.empty());

    private final SubsystemConfig[] sorted;
    private final Totals totals;
    private final PMap<String, PStack<NamespaceKey>> holders;

    private Subsystems(SubsystemConfig[] sorted, Totals totals, PMap<String, PStack<NamespaceKey>> holders) {
        this.sorted = sorted;
        this.totals = totals;
        this.holders = holders;
    }

    public Totals totals() {
        return totals;
    }

    /** The namespaces that have one of the {@link Identifiers#namesAt}. Only a draft can have several. */
    public List<NamespaceKey> holdersOf(String name) {
        return holders.getOrDefault(name, ConsPStack.empty());
    }

    public Subsystems with(SubsystemConfig subsystem) {
        int at = indexOf(subsystem.nqn());
        if (at < 0) {
            return splice(-at - 1, null, subsystem);
        }
        return splice(at, sorted[at], subsystem);
    }

    public Subsystems without(String nqn) {
        int at = indexOf(nqn);
        return at < 0 ? this : splice(at, sorted[at], null);
    }

    /** The same with some subsystems removed, and then some added or replaced. */
    public Subsystems changed(Collection<String> removed, Collection<SubsystemConfig> put) {
        Subsystems result = this;
        for (String nqn : removed) {
            result = result.without(nqn);
        }
        for (SubsystemConfig subsystem : put) {
            result = result.with(subsystem);
        }
        return result;
    }

    /** Those that {@code other} lacks, or has as another instance. */
    @SuppressWarnings("ReferenceEquality")
    public SortedMap<String, SubsystemConfig> notIn(Subsystems other) {
        SortedMap<String, SubsystemConfig> differing = new TreeMap<>();
        int next = 0;
        for (SubsystemConfig own : sorted) {
            if (next < other.sorted.length && own == other.sorted[next]) {
                next++;
                continue;
            }
            int at = other.indexOf(own.nqn());
            if (at < 0 || own != other.sorted[at]) {
                differing.put(own.nqn(), own);
            }
            next = at < 0 ? -at - 1 : at + 1;
        }
        return differing;
    }

    private Subsystems splice(int at, @Nullable SubsystemConfig old, @Nullable SubsystemConfig next) {
        int from = old == null ? at : at + 1;
        int to = next == null ? at : at + 1;
        SubsystemConfig[] spliced = Arrays.copyOf(sorted, sorted.length - from + to);
        System.arraycopy(sorted, from, spliced, to, sorted.length - from);
        if (next != null) {
            spliced[at] = next;
        }
        PMap<String, PStack<NamespaceKey>> held = holders;
        for (Entry<String, NamespaceKey> name : namesOnlyIn(old, next)) {
            PStack<NamespaceKey> rest = requireNonNull(held.get(name.getKey())).minus(name.getValue());
            held = rest.isEmpty() ? held.minus(name.getKey()) : held.plus(name.getKey(), rest);
        }
        for (Entry<String, NamespaceKey> name : namesOnlyIn(next, old)) {
            held = held.plus(
                    name.getKey(),
                    held.getOrDefault(name.getKey(), ConsPStack.empty()).plus(name.getValue()));
        }
        Totals sum = totals.replace(
                old == null ? Totals.NONE : Totals.of(old), next == null ? Totals.NONE : Totals.of(next));
        return new Subsystems(spliced, sum, held);
    }

    private static List<Entry<String, NamespaceKey>> namesOnlyIn(
            @Nullable SubsystemConfig one, @Nullable SubsystemConfig other) {
        List<Entry<String, NamespaceKey>> names = new ArrayList<>();
        if (one != null) {
            one.namespaces().forEach((nsid, namespace) -> {
                NamespaceConfig peer = other == null ? null : other.namespaces().get(nsid);
                if (peer == null || !peer.identifiers().equals(namespace.identifiers())) {
                    NamespaceKey key = new NamespaceKey(one.nqn(), nsid);
                    namespace.identifiers().namesAt(key).forEach(name -> names.add(Map.entry(name, key)));
                }
            });
        }
        return names;
    }

    /** As {@link Arrays#binarySearch} gives it. */
    private int indexOf(String nqn) {
        int low = 0;
        int high = sorted.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = sorted[middle].nqn().compareTo(nqn);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    @Override
    public @Nullable SubsystemConfig get(@Nullable Object nqn) {
        int at = nqn instanceof String name ? indexOf(name) : -1;
        return at < 0 ? null : sorted[at];
    }

    @Override
    public boolean containsKey(@Nullable Object nqn) {
        return get(nqn) != null;
    }

    @Override
    public List<SubsystemConfig> values() {
        return Collections.unmodifiableList(Arrays.asList(sorted));
    }

    @Override
    public Set<Entry<String, SubsystemConfig>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Entry<String, SubsystemConfig>> iterator() {
                return Arrays.stream(sorted)
                        .map(subsystem -> Map.entry(subsystem.nqn(), subsystem))
                        .iterator();
            }

            @Override
            public int size() {
                return sorted.length;
            }
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Subsystems all ? Arrays.equals(sorted, all.sorted) : super.equals(other);
    }

    @Override
    public int hashCode() {
        return entrySet().hashCode();
    }
}
