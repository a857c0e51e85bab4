package io.nvmeof.config.edit;

import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.store.DiskRecord;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Which namespaces an edit spoke of, and in what words, whether or not that changed them. */
public final class Mentions {
    private final Map<NamespaceKey, NamespaceSpec> stated = new HashMap<>();
    private final Set<NamespaceKey> named = new HashSet<>();
    private final Set<String> subsystems = new HashSet<>();
    private boolean everything;
    private boolean keysMayDiffer;

    void put(NamespaceKey key, NamespaceSpec spec) {
        stated.put(key, spec);
    }

    public void name(NamespaceKey key) {
        named.add(key);
    }

    /** The edit chooses its namespace's id, and a later draft of it may choose another. */
    void allowOtherKeys() {
        keysMayDiffer = true;
    }

    boolean keysMayDiffer() {
        return keysMayDiffer;
    }

    void allOf(String nqn) {
        subsystems.add(nqn);
    }

    void all() {
        everything = true;
    }

    /** Those that were deleted, or named for some other purpose than to state them. */
    public Set<NamespaceKey> named() {
        return Collections.unmodifiableSet(named);
    }

    public boolean include(NamespaceKey key) {
        return everything || subsystems.contains(key.nqn()) || named.contains(key) || stated.containsKey(key);
    }

    /** Whether all that the edit states of a namespace fits a disk that was there before. */
    public boolean fits(NamespaceKey key, DiskRecord former) {
        NamespaceSpec spec = stated.get(key);
        return spec != null
                && Identifiers.from(spec, former.identifiers()).equals(former.identifiers())
                && (spec.blockSize() == null || spec.blockSize().equals(former.blockSize()));
    }
}
