package io.nvmeof.target;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subsystem's active namespaces. Immutable; a look-up does not allocate. */
public final class Namespaces {
    public static final Namespaces NONE = of(List.of());

    private final List<Namespace> ordered;
    private final int[] ids;

    private Namespaces(List<Namespace> ordered) {
        this.ordered = ordered;
        ids = ordered.stream().mapToInt(Namespace::id).toArray();
    }

    public static Namespaces of(Collection<Namespace> namespaces) {
        return new Namespaces(namespaces.stream()
                .sorted(Comparator.comparingInt(Namespace::id))
                .toList());
    }

    @Nullable
    Namespace find(int id) {
        int index = Arrays.binarySearch(ids, id);
        return index < 0 ? null : ordered.get(index);
    }

    /** By id. */
    public List<Namespace> all() {
        return ordered;
    }
}
