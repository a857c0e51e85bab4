package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.DiskLedger;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.drive.identity.Sighting;
import io.nvmeof.drive.identity.Verdict;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StoreTraits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Finds, makes, opens and grows the file or device of one {@link DriveChange}. Every step may hang with the disk. */
final class PathPreparation {
    private final DriveChange change;
    private final @Nullable Drive old;
    private final FileOrDevice found;
    private final Driver.Context context;
    private final BiFunction<Disk, FileOrDevice, Lease> opener;
    private final @Nullable DiskRecord known;
    private final List<DiskLedger.Edit> records = new ArrayList<>();
    private final List<Path> unsynced = new ArrayList<>();

    /** As it will be stored. Each step adds what it learns. */
    private Disk disk;

    /** What the backend is known by from now on; null to keep what is known. */
    private @Nullable Evidence evidence;

    private @Nullable Lease lease;

    /** Whether the file's tag shows that this identity has had data, though the state folder does not. */
    private boolean tagged;

    PathPreparation(
            DriveChange change,
            FileOrDevice found,
            Driver.Context context,
            BiFunction<Disk, FileOrDevice, Lease> opener) {
        this.change = change;
        this.found = found;
        this.context = context;
        this.opener = opener;
        old = change.old();
        disk = old == null ? context.lineage().resume(change.wanted(), found) : change.wanted();
        known = context.identities().find(disk);
    }

    /** Touches nothing. */
    Driver.Inspected inspect() {
        // What is known of the data goes with the identity, and not with the namespace or the path.
        if (known != null && !(change.keepsStorage() && change.keepsIdentity())) {
            learn(
                    known.type() == disk.backend().type() ? known.deviceId() : null,
                    known.bytes(),
                    known.evidence().made());
        } else if (known == null && !change.keepsIdentity()) {
            disk = disk.with(disk.backend().asSeen(null, 0));
        }
        if (!found.exists()) {
            checkMayBeMissing();
        } else if (old != null && change.newSize() > 0 && change.keepsStorage()) {
            checkNewSize(old);
        }
        return new Driver.Inspected(disk, List.of(found.key(), found.real(), disk.path()), this::provide);
    }

    private void learn(@Nullable String deviceId, long bytes, boolean made) {
        disk = disk.with(disk.backend().asSeen(deviceId, bytes).withCreated(made));
    }

    /** Whether hosts may know data by this identity. */
    private boolean isUsed() {
        return known != null || (old == null && (disk.backend().seen().existing() || tagged));
    }

    private boolean createsFile() {
        return old == null && change.newSize() > 0 && !isUsed();
    }

    /**
     * Whether the namespace may be stored although its disk is not there. A configuration file is applied whole or not at
     * all, and one missing disk must not hold up the rest of it.
     */
    private boolean mayWait() {
        boolean grows = known != null && change.newSize() > known.bytes();
        return change.renewal() == null && !grows && (!disk.enabled() || (disk.byFile() && disk.blockSize() != null));
    }

    private void checkMayBeMissing() {
        String missing = disk.quotedPath() + " does not exist";
        if (change.renewal() != null || (disk.volume() != null && disk.enabled() && !mayWait())) {
            throw conflict(missing);
        } else if (disk.volume() != null) {
            // The volume's status says that it is missing, and an upload brings it back.
            return;
        } else if (createsFile()) {
            context.identities().mounts().checkUnchanged(disk.path());
            context.identities().mounts().checkUnchanged(found.real());
            BackingFiles.checkCreatable(found.real());
        } else if (old == null && isUsed()) {
            if (!mayWait()) {
                throw conflict(missing + ", and no blank disk is made under an identity that has had data; bring the"
                        + " disk back, or leave out uuid, nguid and eui64 to make a new one");
            }
        } else if (old == null && (disk.enabled() || !context.options().contains(ChangeOption.KEEP_MISSING_DISABLED))) {
            boolean file = disk.backend() instanceof BackendConfig.File;
            throw invalid("backend.path", missing + (file ? "; give a size to create it" : ""));
        } else if (old != null && (!change.keepsStorage() || change.newSize() > 0 || disk.blockSize() == null)) {
            throw invalid("backend.path", missing + ", and a file is made only for a new namespace");
        }
    }

    private void checkNewSize(Drive drive) {
        BlockStore store = drive.store();
        if (change.keepsDrive()
                && (store == null
                        || store.loss().isPresent()
                        || found.sizeBytes() < store.sizeBytes()
                        || !drive.openKey().equals(Optional.of(found.key())))) {
            throw conflict("the file of " + disk.key()
                    + " cannot grow while it is unavailable, or is not the one being served");
        }
        if (change.newSize() < found.sizeBytes()) {
            throw conflict(
                    "the size of " + disk.key() + " can only grow, and its file has " + found.sizeBytes() + " bytes");
        }
    }

    /** A dry run only opens the backend. */
    private Prepared provide(@Nullable Drive predecessor) {
        boolean dryRun = context.options().contains(ChangeOption.DRY_RUN);
        boolean grows = change.newSize() > found.sizeBytes();
        if (!dryRun) {
            context.identities().mounts().acceptFirstMounts(disk.path());
            context.identities().mounts().acceptFirstMounts(found.real());
        }
        if (!found.exists()) {
            return result(createsFile() && !dryRun ? create() : found);
        }
        if (change.keepsDrive() || accept(grows)) {
            if (grows && disk.readOnly() && !change.keepsStorage()) {
                throw invalid(
                        "backend.size",
                        "is more than the file has, and a read-only namespace leaves its file as it is");
            }
            open(predecessor, grows);
            if (grows && !dryRun) {
                grow(change.keepsDrive() ? old : predecessor);
            }
        }
        return result(found);
    }

    private FileOrDevice create() {
        FileOrDevice file = BackingFiles.createEmpty(found.real());
        change.undo().add(() -> BackingFiles.delete(file));
        BackingFiles.grow(file, change.newSize(), disk.backend().preallocate(), true);
        unsynced.addAll(List.of(requireNonNull(file.real().getParent()), file.real()));
        learn(null, change.newSize(), true);
        Sighting seen = Sighting.of(file, null);
        evidence = Evidence.none(true).withInode(seen.inode());
        if (disk.enabled()) {
            lease = change.hold(opener.apply(disk, file));
        } else {
            evidence = evidence.withSeal(new Evidence.Seal(null, seen.modifiedMillis(), new TreeMap<>()));
        }
        return file;
    }

    /** Returns whether the backend is the namespace's disk, and may be used. */
    private boolean accept(boolean grows) {
        boolean adopts = change.renewal() == ChangeOption.ADOPT;
        boolean untouched = !disk.enabled() && !grows && !adopts;
        if (untouched && known != null && change.newSize() == 0) {
            return false;
        }
        // A change of readOnly or shared opens the backend afresh, but does not say that the data was checked.
        String trouble =
                old == null || old.store() == null ? null : old.status().trouble();
        if (trouble != null && change.renewal() == null && disk.enabled()) {
            throw conflict(trouble);
        }
        try {
            Sighting seen = Sighting.of(found, known);
            tagged = seen.tag() != null && seen.foreignTag(disk.names()) == null;
            Verdict verdict = known == null
                    ? context.lineage().judgeNewcomer(disk, seen, isUsed())
                    : seen.judge(known, disk.shared());
            if (!adopts) {
                verdict.refuseUnlessItIs(disk);
            }
            long formerBytes = known == null ? disk.backend().knownBytes() : known.bytes();
            if (isUsed() && seen.bytes() < formerBytes && !acceptsShrinking(seen, grows)) {
                throw shrunk(disk, seen.bytes(), formerBytes);
            }
            remember(seen, verdict, adopts);
        } catch (ConfigException e) {
            if (untouched || (isUsed() && mayWait())) {
                return false;
            }
            throw e;
        }
        // A loss that is still remembered leaves the namespace unavailable.
        return change.forgiven() != null || known == null || known.faults().loss() == null;
    }

    /** Only where no host has the disk, and the operator has been told of the loss or has stated the new size. */
    private boolean acceptsShrinking(Sighting seen, boolean grows) {
        if (old == null || old.disk().enabled() || grows) {
            return false;
        }
        boolean told = known != null && known.faults().loss() != null && disk.enabled();
        boolean stated = change.newSize() > 0 && change.newSize() == seen.bytes();
        return change.renewal() == ChangeOption.ADOPT || (change.keepsStorage() && (told || stated));
    }

    private void remember(Sighting seen, Verdict verdict, boolean adopts) {
        Evidence now = seen.asEvidenceOf(disk, known, verdict);
        if (adopts) {
            boolean made = now.made() && verdict.match() == Verdict.Match.AS_LEFT;
            now = new Evidence(seen.inode(), made, false, now.foreignTag(), now.lastToken(), null, null);
        }
        evidence = BackingFiles.isUnfinished(found) || context.lineage().wasMade(disk, seen) ? now.asMade() : now;
        learn(seen.deviceId(), seen.bytes(), evidence.made());
        if (disk.enabled() && !disk.readOnly()) {
            context.lineage().othersOn(disk, seen).forEach(former -> records.add(Identities.superseding(former, disk)));
        }
    }

    private void open(@Nullable Drive predecessor, boolean grows) {
        BlockStore store = predecessor == null ? null : predecessor.store();
        if (store == null && !change.keepsDrive() && (disk.enabled() || grows)) {
            // A disabled namespace takes the lock too, for as long as it takes to grow the file.
            lease = change.hold(opener.apply(disk, found));
            store = lease.store();
        } else if (store != null && !disk.readOnly() && !Files.isWritable(found.real())) {
            throw invalid("backend.path", "the target may not write to " + disk.quotedPath());
        }
        if (store != null) {
            long size = grows ? change.newSize() : disk.backend().seen().bytes();
            disk = disk.asOpened(store.traits(), size);
            checkFits(disk, store.traits(), size);
        }
    }

    private void grow(@Nullable Drive serving) {
        boolean alone = (serving == null ? disk : serving.disk()).isExclusive();
        // Anyone else who has the file open may be using its new end already.
        if (alone) {
            Runnable cut = () -> BackingFiles.cutBack(found);
            change.undo().add(serving == null ? cut : () -> serving.unlessGrownPast(found.sizeBytes(), cut));
        }
        BackingFiles.grow(found, change.newSize(), disk.backend().preallocate(), alone);
        unsynced.add(found.real());
        if (evidence != null) {
            evidence = evidence.withModified(Sighting.of(found, null).modifiedMillis());
        }
        if (lease != null) {
            lease.followSize(0);
        }
    }

    private Prepared result(FileOrDevice backend) {
        Identities.describing(disk, evidence, change.forgiven()).forEach(records::addFirst);
        Runnable settling = evidence == null ? null : () -> settle(backend);
        return new Prepared(change, disk, found.key(), disk.enabled() ? lease : null, records, unsynced, settling);
    }

    private void settle(FileOrDevice backend) {
        if (lease != null && !disk.enabled()) {
            lease.release();
        }
        BackingFiles.finish(backend);
        boolean vouched = change.renewal() == ChangeOption.ADOPT
                || (known != null && known.evidence().inode() != null);
        context.identities().mounts().meetAround(disk.path(), backend, vouched);
        if (lease != null && disk.enabled()) {
            context.identities().opened(disk, backend);
        }
    }

    /** Refuses a file or device that cannot hold the disk's blocks. */
    static void checkFits(Disk disk, StoreTraits traits, long sizeBytes) {
        String path = disk.quotedPath();
        int blockSize = requireNonNull(disk.blockSize());
        int least = traits.logicalBlockBytes();
        if (blockSize < least) {
            throw invalid("blockSize", blockSize + " is less than the " + least + " that " + path + " needs");
        }
        if (sizeBytes < disk.backend().knownBytes()) {
            throw shrunk(disk, sizeBytes, disk.backend().knownBytes());
        }
        if (sizeBytes < blockSize) {
            throw invalid("backend.size", path + " has " + sizeBytes + " bytes, which is less than one block");
        }
    }

    private static ConfigException shrunk(Disk disk, long bytes, long knownBytes) {
        return conflict(
                disk.quotedPath() + " has shrunk or been replaced: it has " + bytes + " bytes, not " + knownBytes);
    }
}
