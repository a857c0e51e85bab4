package io.nvmeof.volume;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.BackendType;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.Lineage;
import io.nvmeof.volume.identity.Sighting;
import io.nvmeof.volume.identity.StorageRoots;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stages of a {@link VolumeChange} that find, make, open and grow a file or a device. Each may hang with the disk. */
final class PathPreparation {
    final VolumeChange step;

    private final @Nullable Volume old;
    private final PathDriver backends;
    private final Identities identities;
    private final Lineage lineage;
    private @Nullable DiskRecord known;

    /** Whether the file's tag shows that this identity has had data, though the state folder does not. */
    private boolean tagged;

    PathPreparation(VolumeChange step, PathDriver backends, Lineage lineage) {
        this.step = step;
        this.backends = backends;
        this.lineage = lineage;
        old = step.old;
        identities = backends.identities();
    }

    Path path() {
        return step.path();
    }

    private BackendConfig backend() {
        return step.config.backend();
    }

    private void learn(BackendConfig backend) {
        step.config = step.config.withStorage(backend, step.config.blockSize());
    }

    private String quotedPath() {
        return quote(path().toString());
    }

    /** First stage: looks at the path, and touches nothing. */
    void inspect(StorageRoots.View roots, boolean keepMissingDisabled) {
        FileOrDevice site = FileOrDevice.at(path(), roots);
        step.site = site;
        if (site.exists()) {
            site.require(backend());
        }
        if (old == null) {
            step.config = lineage.resume(step.key, step.config, site);
        }
        known = identities.find(step.key, step.config);
        inherit();
        if (!site.exists()) {
            checkMayBeMissing(site, keepMissingDisabled);
        } else if (old != null && step.statesNewSize() && step.keepsStorage()) {
            checkNewSize(old, site);
        }
    }

    /** What is known of the data goes with the identity, and not with the namespace or the path. */
    private void inherit() {
        if (known != null && !(step.keepsStorage() && step.keepsIdentity())) {
            learn(backend()
                    .asSeen(known.type() == backend().type() ? known.deviceId() : null, known.bytes())
                    .withCreated(known.evidence().made()));
        } else if (known == null && !step.keepsIdentity()) {
            learn(backend().asSeen(null, 0));
        }
    }

    /** Whether hosts may know data by this identity. */
    private boolean isUsed() {
        return known != null || (old == null && (backend().existing() || tagged));
    }

    private boolean createsFile() {
        return old == null && step.statesNewSize() && !isUsed();
    }

    /**
     * Whether the namespace may be stored although its disk is not there. A configuration file is applied whole or not at
     * all, and one missing disk must not hold up the rest of it.
     */
    private boolean mayWait() {
        boolean grows = known != null
                && step.statesNewSize()
                && requireNonNull(backend().size()) > known.bytes();
        return step.renewal == null
                && !grows
                && (!step.config.enabled() || (step.config.file() != null && step.config.blockSize() != null));
    }

    private void checkMayBeMissing(FileOrDevice site, boolean keepMissingDisabled) {
        if (step.renewal != null) {
            throw conflict(quotedPath() + " does not exist");
        } else if (createsFile()) {
            identities.places().checkUnchanged(path());
            identities.places().checkUnchanged(site.real());
            BackingFiles.checkCreatable(site.real());
        } else if (old == null && isUsed()) {
            if (!mayWait()) {
                throw conflict(quotedPath() + " does not exist, and no blank disk is made under an identity that has"
                        + " had data; bring the disk back, or leave out uuid, nguid and eui64 to make a new one");
            }
        } else if (old == null && (step.config.enabled() || !keepMissingDisabled)) {
            boolean file = backend().type() == BackendType.FILE;
            throw invalid(
                    "backend.path", quotedPath() + " does not exist" + (file ? "; give a size to create it" : ""));
        } else if (old != null && (!step.keepsStorage() || step.statesNewSize() || step.config.blockSize() == null)) {
            throw invalid(
                    "backend.path", quotedPath() + " does not exist, and a file is made only for a new namespace");
        }
    }

    private void checkNewSize(Volume volume, FileOrDevice site) {
        BlockStore store = volume.store();
        if (step.keepsVolume()
                && (store == null
                        || store.loss().isPresent()
                        || site.sizeBytes() < store.sizeBytes()
                        || !volume.identity().equals(Optional.of(site.identity())))) {
            throw conflict(
                    "the file of " + step.key + " cannot grow while it is unavailable, or is not the one being served");
        }
        if (requireNonNull(backend().size()) < site.sizeBytes()) {
            throw conflict(
                    "the size of " + step.key + " can only grow, and its file has " + site.sizeBytes() + " bytes");
        }
    }

    /** Second stage: makes, opens and grows the backend. A dry run only opens it. */
    void provide(boolean dryRun) {
        FileOrDevice site = requireNonNull(step.site);
        if (site.exists()) {
            provideExisting(site, dryRun);
        } else if (createsFile() && !dryRun) {
            create(site.real());
        }
    }

    private void create(Path real) {
        long size = requireNonNull(backend().size());
        FileOrDevice site = BackingFiles.createEmpty(real);
        step.site = site;
        step.createdFile = true;
        step.resizedFile = true;
        step.undo.add(() -> BackingFiles.delete(site));
        BackingFiles.grow(site, size, backend().preallocate(), true);
        learn(backend().asSeen(null, size).withCreated(true));
        Sighting seen = Identities.look(site, null);
        step.evidence = Evidence.none(true).withInode(seen.inode());
        if (step.config.enabled()) {
            step.hold(backends.open(step.config, site));
        } else {
            step.evidence = step.evidence.withSeal(new Evidence.Seal(null, seen.modifiedMillis(), new TreeMap<>()));
        }
    }

    private void provideExisting(FileOrDevice site, boolean dryRun) {
        long wanted = step.statesNewSize() ? requireNonNull(backend().size()) : 0;
        boolean grows = wanted > site.sizeBytes();
        if (step.keepsVolume() || accept(site, grows)) {
            if (grows && step.config.readOnly() && !step.keepsStorage()) {
                throw invalid(
                        "backend.size",
                        "is more than the file has, and a read-only namespace leaves its file as it is");
            }
            open(site, grows);
            if (grows && !dryRun) {
                grow(site, wanted);
            }
        }
    }

    /** Returns whether the backend is the namespace's disk, and may be used. */
    private boolean accept(FileOrDevice site, boolean grows) {
        boolean adopts = step.renewal == ChangeOption.ADOPT;
        boolean untouched = !step.config.enabled() && !grows && !adopts;
        if (untouched && known != null && !step.statesNewSize()) {
            return false;
        }
        checkNoTroubleIsHidden();
        try {
            Sighting seen = Identities.look(site, known);
            tagged = seen.tag() != null && seen.foreignTag(Identities.namesOf(step.key, step.config)) == null;
            if (!adopts) {
                objection(seen).ifPresent(objection -> {
                    throw Identities.notTheDisk(step.config, objection);
                });
            }
            long formerBytes = isUsed() ? formerBytes() : 0;
            if (seen.bytes() < formerBytes && !acceptsShrinking(seen, grows)) {
                throw PathDriver.shrunk(backend(), seen.bytes(), formerBytes);
            }
            remember(site, seen, adopts);
        } catch (ConfigException e) {
            if (untouched || (isUsed() && mayWait())) {
                return false;
            }
            throw e;
        }
        // A loss that is still remembered leaves the namespace unavailable.
        return step.forgiven != null || known == null || known.faults().loss() == null;
    }

    private Optional<String> objection(Sighting seen) {
        if (known != null) {
            return identities.objection(step.config, known, seen);
        }
        String other = seen.foreignTag(Identities.namesOf(step.key, step.config));
        if (other != null && lineage.isExpectedElsewhere(other, backend())) {
            return Optional.of("it holds the disk " + other);
        }
        return isUsed() ? identities.objectionAtFirstSight(step.key, step.config, seen) : Optional.empty();
    }

    private long formerBytes() {
        return known == null ? backend().knownBytes() : known.bytes();
    }

    /** Only where no host has the disk, and the operator has been told of the loss or has stated the new size. */
    private boolean acceptsShrinking(Sighting seen, boolean grows) {
        if (old == null || old.config().enabled() || grows) {
            return false;
        }
        boolean told = known != null && known.faults().loss() != null && step.config.enabled();
        boolean stated = step.statesNewSize() && requireNonNull(backend().size()) == seen.bytes();
        return step.renewal == ChangeOption.ADOPT || (step.keepsStorage() && (told || stated));
    }

    private void remember(FileOrDevice site, Sighting seen, boolean adopts) {
        Evidence evidence = Identities.accepting(step.key, step.config, known, seen);
        if (adopts) {
            boolean made = evidence.made() && known != null && seen.isAsLeftBy(known);
            evidence = new Evidence(seen.inode(), made, false, evidence.foreignTag(), evidence.lastToken(), null, null);
        }
        if (BackingFiles.isUnfinished(site) || lineage.wasMade(backend(), seen)) {
            evidence = evidence.asMade();
        }
        step.evidence = evidence;
        if (step.config.enabled() && !step.config.readOnly()) {
            step.superseded = lineage.othersOn(Identities.namesOf(step.key, step.config), backend(), seen);
        }
        step.vouchesForPlaces = adopts || (known != null && known.evidence().inode() != null);
        learn(backend().asSeen(seen.deviceId(), seen.bytes()).withCreated(evidence.made()));
    }

    /** A change of readOnly or shared opens the backend afresh, but does not say that the data was checked. */
    private void checkNoTroubleIsHidden() {
        String trouble = old == null || old.store() == null ? null : old.trouble();
        if (trouble != null && step.renewal == null && step.config.enabled()) {
            throw conflict(trouble);
        }
    }

    private void open(FileOrDevice site, boolean grows) {
        BlockStore store = step.predecessor == null ? null : step.predecessor.store();
        if (store == null && !step.keepsVolume() && (step.config.enabled() || grows)) {
            // A disabled namespace takes the lock too, for as long as it takes to grow the file.
            store = step.hold(backends.open(step.config, site)).store();
        } else if (store != null && !step.config.readOnly() && !Files.isWritable(site.real())) {
            throw invalid("backend.path", "the target may not write to " + quotedPath());
        }
        if (store != null) {
            long size = grows ? requireNonNull(backend().size()) : backend().seenBytes();
            step.config = PathDriver.learn(step.config, store.traits(), size);
            PathDriver.verify(step.config, store.traits(), size);
        }
    }

    private void grow(FileOrDevice site, long bytes) {
        Volume serving = step.keepsVolume() ? old : step.predecessor;
        boolean alone = isExclusive(serving == null ? step.config : serving.config());
        // Anyone else who has the file open may be using its new end already.
        if (alone) {
            Runnable cut = () -> BackingFiles.cutBack(site);
            step.undo.add(serving == null ? cut : () -> serving.unlessGrownPast(site.sizeBytes(), cut));
        }
        BackingFiles.grow(site, bytes, backend().preallocate(), alone);
        step.resizedFile = true;
        if (step.evidence != null) {
            step.evidence =
                    step.evidence.withModified(Identities.look(site, null).modifiedMillis());
        }
        if (step.lease != null) {
            PathDriver.followSize(step.lease.store(), 0);
        }
    }

    private static boolean isExclusive(NamespaceConfig config) {
        return !config.shared() && !config.readOnly();
    }
}
