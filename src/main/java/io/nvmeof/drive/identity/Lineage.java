package io.nvmeof.drive.identity;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Mentions;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Inode;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds, during one change, the earlier disk that a namespace continues. Any thread. */
public final class Lineage {
    /** Each takes a look at the disk. */
    private static final int MOST_FORMERS_TRIED = 8;

    private final Identities identities;
    private final Mentions mentions;
    private final Configuration after;

    public Lineage(Identities identities, Mentions mentions, Configuration after) {
        this.identities = identities;
        this.mentions = mentions;
        this.after = after;
    }

    /**
     * A new namespace gets back what its document leaves out: from the disk whose identity it states, or else from the
     * one that was in its place, if the data is still that disk's. May hang with the disk.
     */
    public Disk resume(Disk drafted, FileOrDevice found) {
        DiskRecord stated = identities.find(drafted);
        Stream<DiskRecord> candidates = stated != null
                ? Stream.of(stated)
                : at(drafted).reversed().stream()
                        .filter(former -> former.key().equals(drafted.key()))
                        .limit(MOST_FORMERS_TRIED);
        return candidates
                .filter(former -> mentions.fits(drafted.key(), former) && isFreeFor(drafted.key(), former))
                .filter(former -> stated != null
                        || (found.exists()
                                && Sighting.of(found, former)
                                        .judge(former, drafted.shared())
                                        .proven()))
                .findFirst()
                .map(former -> drafted.with(
                        former.identifiers(), former.blockSize() == null ? drafted.blockSize() : former.blockSize()))
                .orElse(drafted);
    }

    private boolean isFreeFor(NamespaceKey key, DiskRecord former) {
        return former.names().stream()
                .allMatch(name -> holderOf(name).orElse(key).equals(key));
    }

    /**
     * Judges the backend of a disk that has no record. Only its tag can speak against it.
     *
     * @param used whether hosts may know data by the disk's identity, as when a saved document brings it to this target
     */
    public Verdict judgeNewcomer(Disk disk, Sighting seen, boolean used) {
        String tagged = seen.foreignTag(disk.names());
        if (tagged == null) {
            return Verdict.NEWCOMER;
        }
        DiskRecord other = identities.ledger().find(List.of(tagged));
        // With the state lost, only this shows a swap.
        boolean expectedElsewhere = other == null
                && holderOf(tagged)
                        .map(after::namespace)
                        .filter(holder -> !holder.backend().sameStorageAs(disk.backend()))
                        .isPresent();
        // A target that has lost its state gives a file a new identity, before the operator brings back the old one.
        boolean sameFile = other != null
                && !other.evidence().made()
                && (other.path().equals(disk.backend().path())
                        || (seen.judge(other, false).isSameFile()
                                && !seen.inode().equals(Inode.UNKNOWN)));
        // A reader, or a target that shares, leaves the tag of whoever wrote before it.
        return expectedElsewhere || (used && !sameFile && disk.isExclusive())
                ? Verdict.holdsAnother(Verdict.Match.NONE, tagged)
                : Verdict.NEWCOMER;
    }

    /** Whether the target made this very file, for an earlier namespace. */
    public boolean wasMade(Disk disk, Sighting seen) {
        return at(disk).stream()
                .filter(former -> former.evidence().made()
                        && former.names().stream()
                                .allMatch(name -> holderOf(name).isEmpty()))
                .anyMatch(former -> seen.judge(former, false).match() == Verdict.Match.AS_LEFT);
    }

    /** The other disks that were last seen on this backend, under any of its paths. */
    public List<DiskRecord> othersOn(Disk disk, Sighting seen) {
        Object place =
                DiskIndex.placeOf(seen.deviceId(), seen.inode(), disk.path().toString());
        return identities.ledger().at(place).stream()
                .filter(former -> Collections.disjoint(former.names(), disk.names()))
                .toList();
    }

    private List<DiskRecord> at(Disk disk) {
        return identities.ledger().at(disk.path().toString());
    }

    private Optional<NamespaceKey> holderOf(String name) {
        return after.subsystems().holdersOf(name).stream().findAny();
    }
}
