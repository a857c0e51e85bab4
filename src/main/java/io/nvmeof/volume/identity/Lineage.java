package io.nvmeof.volume.identity;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Mentions;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Inode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds, during one change, the earlier disk that a namespace continues. Any thread. */
public final class Lineage {
    /** Each takes a look at the disk. */
    private static final int MOST_FORMERS_TRIED = 8;

    private final Identities identities;
    private final Mentions mentions;
    private final Configuration after;
    private @Nullable Map<Object, List<DiskRecord>> index;
    private @Nullable Map<String, NamespaceKey> holders;

    public Lineage(Identities identities, Mentions mentions, Configuration after) {
        this.identities = identities;
        this.mentions = mentions;
        this.after = after;
    }

    /**
     * A new namespace gets back what its document leaves out: from the disk whose identity it states, or else from the
     * one that was in its place, if the data is still that disk's. May hang with the disk.
     */
    public NamespaceConfig resume(NamespaceKey key, NamespaceConfig drafted, FileOrDevice site) {
        DiskRecord stated = identities.find(key, drafted);
        if (stated != null) {
            return continuing(key, stated, drafted).orElse(drafted);
        }
        return at(drafted.backend()).reversed().stream()
                .filter(former -> former.key().equals(key))
                .limit(MOST_FORMERS_TRIED)
                .flatMap(former ->
                        continuing(key, former, drafted)
                                .filter(_ -> site.exists() && proves(drafted, former, site))
                                .stream())
                .findFirst()
                .orElse(drafted);
    }

    private boolean proves(NamespaceConfig drafted, DiskRecord former, FileOrDevice site) {
        Sighting seen = Identities.look(site, former);
        return seen.proves(former)
                && identities.objection(drafted, former, seen).isEmpty();
    }

    private Optional<NamespaceConfig> continuing(NamespaceKey key, DiskRecord former, NamespaceConfig drafted) {
        return mentions.continuing(key, former, drafted)
                .filter(_ -> former.names().stream()
                        .allMatch(name -> holders().getOrDefault(name, key).equals(key)));
    }

    /** Whether this change brings that disk too, at another path. With the state lost, only this shows a swap. */
    public boolean isExpectedElsewhere(String disk, BackendConfig backend) {
        return identities.ledger().find(List.of(disk)) == null
                && Optional.ofNullable(holders().get(disk))
                        .map(after::namespace)
                        .filter(holder -> !holder.backend().sameStorageAs(backend))
                        .isPresent();
    }

    /** Whether the target made this very file, for an earlier namespace. */
    public boolean wasMade(BackendConfig backend, Sighting seen) {
        return at(backend).stream()
                .filter(former -> former.names().stream().noneMatch(holders()::containsKey))
                .anyMatch(former -> former.evidence().made() && seen.isAsLeftBy(former));
    }

    /** The disks that were last seen on this backend, under any of its paths, and have none of these names. */
    public List<DiskRecord> othersOn(List<String> names, BackendConfig backend, Sighting seen) {
        return index()
                .getOrDefault(
                        placeOf(
                                seen.deviceId(),
                                seen.inode(),
                                backend.location().toString()),
                        List.of())
                .stream()
                .filter(former -> Collections.disjoint(former.names(), names))
                .toList();
    }

    private static Object placeOf(@Nullable String deviceId, Inode inode, String path) {
        if (deviceId != null) {
            return List.of(deviceId);
        }
        // Numbers alone repeat from one file system to the next.
        return inode.birthNanos() == 0 || inode.number() == 0 ? List.of(path, inode) : inode;
    }

    private List<DiskRecord> at(BackendConfig backend) {
        return index().getOrDefault(backend.location().toString(), List.of());
    }

    /** Each record under its path, and under its {@link #placeOf}. */
    private synchronized Map<Object, List<DiskRecord>> index() {
        if (index == null) {
            Map<Object, List<DiskRecord>> all = new HashMap<>();
            for (DiskRecord disk : identities.ledger().all()) {
                all.computeIfAbsent(disk.path(), _ -> new ArrayList<>()).add(disk);
                Inode inode = disk.evidence().inode();
                if (inode != null) {
                    all.computeIfAbsent(placeOf(disk.deviceId(), inode, disk.path()), _ -> new ArrayList<>())
                            .add(disk);
                }
            }
            index = all;
        }
        return index;
    }

    private synchronized Map<String, NamespaceKey> holders() {
        if (holders == null) {
            Map<String, NamespaceKey> all = new HashMap<>();
            after.forEachNamespace(
                    (key, namespace) -> Identities.namesOf(key, namespace).forEach(name -> all.put(name, key)));
            holders = all;
        }
        return holders;
    }
}
