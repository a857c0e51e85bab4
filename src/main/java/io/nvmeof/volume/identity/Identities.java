package io.nvmeof.volume.identity;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.BackendType;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.store.DiskFile;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.DiskRecord.Faults;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.Inode;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.storage.Marks;
import io.nvmeof.sys.Inodes;
import io.nvmeof.sys.NativeException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Ties each identity to its data. It alone says whether a file or device is a namespace's disk: when that is opened,
 * grown, deleted or given back its identity. A method that takes a {@link FileOrDevice} may hang with the disk.
 */
public final class Identities {
    private final DiskLedger ledger;
    private final KnownMounts places;

    public Identities(StateFolder state, List<Path> roots) {
        ledger = new DiskLedger(new DiskFile(state, Identities::inodeAt));
        places = new KnownMounts(ledger, roots);
    }

    public static Inode inodeAt(Path path) {
        try {
            return Sighting.inodeOf(Inodes.of(path));
        } catch (NativeException e) {
            return Inode.UNKNOWN;
        }
    }

    public DiskLedger ledger() {
        return ledger;
    }

    public KnownMounts places() {
        return places;
    }

    /** Gives a record to each disk that has none, which then takes the first backend that it meets at its path. */
    public void restore(Configuration config) {
        List<DiskLedger.Edit> edits = new ArrayList<>();
        config.forEachNamespace((key, namespace) -> {
            if (needsRecord(namespace)) {
                edits.add(describing(key, namespace, null, null));
            }
        });
        ledger.stage(edits);
        ledger.commit(config);
    }

    /** Whether hosts may know data by the namespace's identity. */
    public static boolean needsRecord(NamespaceConfig config) {
        return config.backend().type().hasPath()
                && (config.enabled() || config.backend().existing());
    }

    /**
     * The edit that brings a record in line with its namespace.
     *
     * @param evidence null to keep what is known
     * @param forgiven the faults to forget, unless another has come since
     */
    public static DiskLedger.Edit describing(
            NamespaceKey key, NamespaceConfig config, @Nullable Evidence evidence, @Nullable Faults forgiven) {
        List<String> names = namesOf(key, config);
        return new DiskLedger.Edit(names, old -> {
            Evidence kept = old == null ? Evidence.none(config.backend().created()) : evidenceUnder(names, old);
            Faults faults = old == null || old.faults().equals(forgiven) ? Faults.NONE : old.faults();
            return DiskRecord.of(key, config, evidence == null ? kept : evidence, faults);
        });
    }

    /** The tag keeps a name that the disk gives up until the file is next written to. */
    private static Evidence evidenceUnder(List<String> names, DiskRecord old) {
        String tagged = old.names().getFirst();
        return names.contains(tagged) || old.evidence().foreignTag() != null
                ? old.evidence()
                : old.evidence().withForeignTag(tagged);
    }

    /** The edit that tells a disk's record of another that may now be written over its data. */
    public static DiskLedger.Edit superseding(DiskRecord former, NamespaceKey key, NamespaceConfig config) {
        return new DiskLedger.Edit(former.names(), now -> {
            DiskRecord record = requireNonNullElse(now, former);
            return record.with(
                    record.evidence().withSuccessor(namesOf(key, config).getFirst()));
        });
    }

    public static List<String> namesOf(NamespaceKey key, NamespaceConfig config) {
        return DiskRecord.namesOf(key, config.identifiers());
    }

    @Nullable
    public DiskRecord find(NamespaceKey key, NamespaceConfig config) {
        return ledger.find(namesOf(key, config));
    }

    /** Whether the disk has a record that would take any backend. */
    public boolean awaitsSighting(NamespaceKey key, NamespaceConfig config) {
        DiskRecord known = find(key, config);
        return known != null
                && (known.evidence().inode() == null || known.evidence().copied());
    }

    public Optional<Inode> inodeOf(NamespaceKey key, NamespaceConfig config) {
        return Optional.ofNullable(find(key, config))
                .map(known -> known.evidence().inode())
                .filter(inode -> !inode.equals(Inode.UNKNOWN));
    }

    public boolean wasMade(NamespaceKey key, NamespaceConfig config) {
        DiskRecord known = find(key, config);
        return known != null && known.evidence().made();
    }

    /** Notes what a store has said of its size or its WWID. */
    public void follow(NamespaceKey key, NamespaceConfig config) {
        ledger.update(namesOf(key, config), old -> DiskRecord.of(key, config, old.evidence(), old.faults()));
    }

    public Faults faultsOf(NamespaceKey key, NamespaceConfig config) {
        DiskRecord known = find(key, config);
        return known == null ? Faults.NONE : known.faults();
    }

    /** Returns once the fault is durable, or cannot be made so: the command that met it must end all the same. */
    public void noteFault(NamespaceKey key, NamespaceConfig config, UnaryOperator<Faults> fault) {
        ledger.update(namesOf(key, config), record -> record.with(fault.apply(record.faults())));
        ledger.saveFaultsOf(namesOf(key, config));
    }

    public static Sighting look(FileOrDevice site, @Nullable DiskRecord known) {
        try {
            return Sighting.of(site, known);
        } catch (NativeException e) {
            throw invalid("backend.path", "cannot open " + quote(site.real().toString()) + ": " + e.getMessage());
        }
    }

    /** Why what was seen is not the namespace's disk. */
    public Optional<String> objection(NamespaceConfig config, DiskRecord known, Sighting seen) {
        String tagged = seen.foreignTag(known.names());
        String other = tagged == null || tagged.equals(known.evidence().foreignTag())
                ? known.evidence().successor()
                : tagged;
        return other == null || seen.isUntouchedSince(known)
                ? seen.objection(known, config.shared())
                : Optional.of("it holds the disk " + other);
    }

    /** For an identity that a saved document brings to this target. */
    public Optional<String> objectionAtFirstSight(NamespaceKey key, NamespaceConfig config, Sighting seen) {
        return Optional.ofNullable(seen.foreignTag(namesOf(key, config)))
                .filter(other -> isAnothers(config, other, seen))
                .map(other -> "it holds the disk " + other);
    }

    /** A target that has lost its state gives a file a new identity, before the operator brings back the old one. */
    private boolean isAnothers(NamespaceConfig config, String tagged, Sighting seen) {
        DiskRecord other = ledger.find(List.of(tagged));
        boolean sameFile = other != null
                && !other.evidence().made()
                && (other.path().equals(config.backend().path())
                        || (seen.isFileOf(other) && !seen.inode().equals(Inode.UNKNOWN)));
        // A reader, or a target that shares, leaves the tag of whoever wrote before it.
        return !sameFile && !config.shared() && !config.readOnly();
    }

    public static ConfigException notTheDisk(NamespaceConfig config, String objection) {
        return conflict(quote(config.backend().location().toString()) + " is now another disk: " + objection
                + "; bring the disk back, or adopt this one as the namespace's");
    }

    /** What is known once a backend has been accepted as the namespace's disk. */
    public static Evidence accepting(
            NamespaceKey key, NamespaceConfig config, @Nullable DiskRecord known, Sighting seen) {
        Evidence old = known == null ? Evidence.none(false) : known.evidence();
        boolean copy = known != null && seen.isProvenCopyOf(known);
        boolean same = known != null && (old.inode() == null || seen.isFileOf(known) || (old.copied() && copy));
        boolean written = config.enabled() && (config.shared() || !config.readOnly());
        Evidence evidence = new Evidence(
                seen.inode(),
                old.made() && same,
                false,
                seen.foreignTag(namesOf(key, config)),
                seen.tag() == null ? null : seen.tag().token(),
                null,
                written ? null : old.seal());
        return copy ? evidence.withModified(seen.modifiedMillis()) : evidence;
    }

    /** Refuses what is not the namespace's disk, and else remembers it as it is now. */
    public void recognise(NamespaceKey key, NamespaceConfig config, FileOrDevice site) {
        DiskRecord known = find(key, config);
        Sighting seen = look(site, known);
        if (known != null) {
            objection(config, known, seen).ifPresent(objection -> {
                throw notTheDisk(config, objection);
            });
            if (seen.bytes() >= config.backend().knownBytes()) {
                Evidence evidence = accepting(key, config, known, seen);
                ledger.update(known.names(), now -> now.evidence().equals(known.evidence()) ? now.with(evidence) : now);
                meetPlaces(config, site, known.evidence().inode() != null);
            }
        }
    }

    public void meetPlaces(NamespaceConfig config, FileOrDevice site, boolean vouched) {
        if (config.backend().type() == BackendType.FILE) {
            places.meetAround(config.backend().location(), vouched);
            if (!site.real().equals(config.backend().location())) {
                places.meetAround(site.real(), vouched);
            }
        }
    }

    /** A backend is open, and is about to be served. */
    public void opened(NamespaceKey key, NamespaceConfig config, FileOrDevice site) {
        remark(key, config, site, (marks, old) -> {
            // On an overlay, opening a file for writing makes a new inode.
            Evidence evidence = old.withInode(
                    site.kind() == FileOrDevice.Kind.FILE ? Sighting.inodeOf(marks.inode()) : Inode.UNKNOWN);
            if (config.shared()) {
                return evidence;
            }
            if (config.readOnly()) {
                Evidence.Seal seal = old.seal();
                return evidence.withSeal(
                        new Evidence.Seal(seal == null ? null : seal.token(), marks.modifiedMillis(), marks.sample()));
            }
            Tag tag = tag(key, config, marks);
            return tag == null ? evidence : evidence.withOwnTag(tag.token());
        });
    }

    /** No host writes to the backend any more, and it is still locked. */
    public void closing(NamespaceKey key, NamespaceConfig config, FileOrDevice site) {
        if (!config.shared() && !config.readOnly()) {
            remark(key, config, site, (marks, old) -> {
                Tag tag = tag(key, config, marks);
                return (tag == null ? old : old.withOwnTag(tag.token()))
                        .withSeal(new Evidence.Seal(
                                tag == null ? null : tag.token(), marks.modifiedMillis(), marks.sample()));
            });
        }
    }

    private static @Nullable Tag tag(NamespaceKey key, NamespaceConfig config, Marks marks) {
        Tag tag = Tag.after(Tag.on(marks), namesOf(key, config).getFirst());
        return config.backend().type() == BackendType.FILE && tag.writeTo(marks) ? tag : null;
    }

    private interface Remark {
        Evidence make(Marks marks, Evidence old) throws NativeException;
    }

    private void remark(NamespaceKey key, NamespaceConfig config, FileOrDevice site, Remark remark) {
        DiskRecord known = find(key, config);
        if (known == null) {
            return;
        }
        try (Marks marks = site.marks()) {
            Evidence evidence = remark.make(marks, known.evidence());
            ledger.update(known.names(), now -> now.evidence().equals(known.evidence()) ? now.with(evidence) : now);
        } catch (NativeException movedOrFailing) {
            // The disk is then known by its inode or its WWID alone, as it is after a crash.
        }
    }
}
