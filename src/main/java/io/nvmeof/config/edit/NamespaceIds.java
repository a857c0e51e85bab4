package io.nvmeof.config.edit;

import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.NamespaceSpec;
import java.util.SortedMap;
import java.util.stream.IntStream;

/** Chooses the id of a namespace that is stated without one. */
public final class NamespaceIds {
    private NamespaceIds() {}

    /** Puts the namespace, and returns its key. A repeated request finds the namespace that has its backend or its UUID. */
    public static ObjectKey put(Draft draft, String nqn, NamespaceSpec spec) {
        if (spec.nsid() != null) {
            throw ConfigException.invalid(
                    "nsid", "is chosen by the target here; leave it out, or PUT the namespace under its id");
        }
        SortedMap<Integer, NamespaceConfig> all = draft.before().subsystem(nqn).namespaces();
        NamespaceConfig wanted = NamespaceConfig.from(1, spec, null, draft.pools, null);
        int nsid = all.values().stream()
                .filter(old -> isSame(old, wanted))
                .map(NamespaceConfig::nsid)
                .findFirst()
                .orElseGet(() -> free(all, nqn));
        ObjectKey key = ObjectKey.ofNamespace(nqn, nsid);
        draft.put(key, spec);
        draft.mentions().allowOtherKeys();
        return key;
    }

    private static boolean isSame(NamespaceConfig old, NamespaceConfig wanted) {
        return old.backend().sameStorageAs(wanted.backend())
                && (old.backend().path() != null || old.identifiers().equals(wanted.identifiers()));
    }

    /** Above all others while there is room, since hosts need longest to learn of a new disk under an old id. */
    private static int free(SortedMap<Integer, NamespaceConfig> all, String nqn) {
        int next = all.isEmpty() ? 1 : all.lastKey() + 1;
        return IntStream.concat(IntStream.of(next), IntStream.rangeClosed(1, Limits.MAX_NSID))
                .filter(id -> id <= Limits.MAX_NSID && !all.containsKey(id))
                .findFirst()
                .orElseThrow(() -> ConfigException.conflict(
                        ObjectKey.ofSubsystem(nqn) + " has all " + Limits.MAX_NSID + " namespace ids in use"));
    }
}
