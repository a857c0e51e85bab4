package io.nvmeof.drive.identity;

import static java.util.Objects.requireNonNullElse;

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
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ties each identity to its data: keeps each disk's record as the disk is opened, written to and closed. A method that
 * takes a {@link FileOrDevice} may hang with the disk.
 */
public final class Identities {
    private final DiskLedger ledger;
    private final KnownMounts mounts;

    public Identities(StateFolder state, List<Path> roots) {
        ledger = new DiskLedger(new DiskFile(state, Identities::inodeAt));
        mounts = new KnownMounts(ledger, roots);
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

    public KnownMounts mounts() {
        return mounts;
    }

    /**
     * The edit that brings a record in line with its disk, if hosts may know data by its identity. A record that is new
     * and has no evidence takes the first backend that it meets at its path.
     *
     * @param evidence null to keep what is known
     * @param forgiven the faults to forget, unless another has come since
     */
    public static Stream<DiskLedger.Edit> describing(
            Disk disk, @Nullable Evidence evidence, @Nullable Faults forgiven) {
        if (!disk.enabled() && !disk.backend().seen().existing()) {
            return Stream.empty();
        }
        return Stream.of(new DiskLedger.Edit(disk.names(), old -> {
            Evidence kept =
                    old == null ? Evidence.none(disk.backend().seen().created()) : evidenceUnder(disk.names(), old);
            Faults faults = old == null || old.faults().equals(forgiven) ? Faults.NONE : old.faults();
            return disk.record(evidence == null ? kept : evidence, faults);
        }));
    }

    /** The tag keeps a name that the disk gives up until the file is next written to. */
    private static Evidence evidenceUnder(List<String> names, DiskRecord old) {
        String tagged = old.names().getFirst();
        return names.contains(tagged) || old.evidence().foreignTag() != null
                ? old.evidence()
                : old.evidence().withForeignTag(tagged);
    }

    /** The edit that tells a disk's record of another that may now be written over its data. */
    public static DiskLedger.Edit superseding(DiskRecord former, Disk disk) {
        return new DiskLedger.Edit(former.names(), now -> {
            DiskRecord record = requireNonNullElse(now, former);
            return record.with(record.evidence().withSuccessor(disk.names().getFirst()));
        });
    }

    public @Nullable DiskRecord find(Disk disk) {
        return ledger.find(disk.names());
    }

    /** Whether the disk has a record that would take any backend. */
    public boolean awaitsSighting(Disk disk) {
        return evidenceOf(disk)
                .filter(known -> known.inode() == null || known.copied())
                .isPresent();
    }

    public Optional<Evidence> evidenceOf(Disk disk) {
        return Optional.ofNullable(find(disk)).map(DiskRecord::evidence);
    }

    /** Notes what a store has said of its size or its WWID. */
    public void follow(Disk disk) {
        ledger.update(disk.names(), old -> disk.record(old.evidence(), old.faults()));
    }

    /** The target itself has put other data at a closed disk's path, at its operator's word. May hang with the disk. */
    public void replaced(Disk disk) {
        Evidence fresh = Evidence.none(false).withInode(inodeAt(disk.path()));
        ledger.update(
                disk.names(),
                old -> old.path().equals(disk.path().toString())
                        ? old.with(fresh).with(Faults.NONE)
                        : old);
    }

    public Faults faultsOf(Disk disk) {
        DiskRecord known = find(disk);
        return known == null ? Faults.NONE : known.faults();
    }

    /** Returns once the fault is durable, or cannot be made so: the command that met it must end all the same. */
    public void noteFault(Disk disk, UnaryOperator<Faults> fault) {
        ledger.update(disk.names(), record -> record.with(fault.apply(record.faults())));
        ledger.saveFaultsOf(disk.names());
    }

    /** Refuses what is not the disk, and else remembers it as it is now. */
    public void recognise(Disk disk, FileOrDevice found) {
        DiskRecord known = find(disk);
        Sighting seen = Sighting.of(found, known);
        if (known != null) {
            Verdict verdict = seen.judge(known, disk.shared());
            verdict.refuseUnlessItIs(disk);
            if (seen.bytes() >= disk.backend().knownBytes()) {
                replaceEvidence(known, seen.asEvidenceOf(disk, known, verdict));
                mounts.meetAround(disk.path(), found, known.evidence().inode() != null);
            }
        }
    }

    /** A backend is open, and is about to be served. */
    public void opened(Disk disk, FileOrDevice found) {
        remark(disk, found, (marks, old) -> {
            // On an overlay, opening a file for writing makes a new inode.
            Evidence evidence = old.withInode(found.isFile() ? Sighting.inodeOf(marks.inode()) : Inode.UNKNOWN);
            if (disk.shared()) {
                return evidence;
            }
            if (disk.readOnly()) {
                return evidence.withSeal(
                        seal(old.seal() == null ? null : old.seal().token(), marks));
            }
            String token = tag(disk, found, marks);
            return token == null ? evidence : evidence.withOwnTag(token);
        });
    }

    /** No host writes to the backend any more, and it is still locked. */
    public void closing(Disk disk, FileOrDevice found) {
        if (disk.isExclusive()) {
            remark(disk, found, (marks, old) -> {
                String token = tag(disk, found, marks);
                return (token == null ? old : old.withOwnTag(token)).withSeal(seal(token, marks));
            });
        }
    }

    private static Evidence.Seal seal(@Nullable String token, Marks marks) throws NativeException {
        return new Evidence.Seal(token, marks.modifiedMillis(), marks.sample());
    }

    /** Returns the token of the new tag, if the backend took one. */
    private static @Nullable String tag(Disk disk, FileOrDevice found, Marks marks) {
        Tag tag = Tag.after(Tag.on(marks), disk.names().getFirst());
        return found.isFile() && tag.writeTo(marks) ? tag.token() : null;
    }

    private interface Remark {
        Evidence make(Marks marks, Evidence old) throws NativeException;
    }

    private void remark(Disk disk, FileOrDevice found, Remark remark) {
        DiskRecord known = find(disk);
        if (known == null) {
            return;
        }
        try (Marks marks = found.marks()) {
            replaceEvidence(known, remark.make(marks, known.evidence()));
        } catch (NativeException movedOrFailing) {
            // The disk is then known by its inode or its WWID alone, as it is after a crash.
        }
    }

    /** Unless a change has replaced it since {@code known} was read. */
    private void replaceEvidence(DiskRecord known, Evidence evidence) {
        ledger.update(known.names(), now -> now.evidence().equals(known.evidence()) ? now.with(evidence) : now);
    }
}
