package io.nvmeof.control;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendType;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.StorageRoots;
import io.nvmeof.storage.BlockStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One namespace's part in a change, up to the point where the change is stored. Whatever it does to a disk it can undo.
 * {@link Provisioning} calls the stages in order, each for all steps before the next.
 */
final class Step {
    final NamespaceKey key;
    final @Nullable Volume old;

    /** The namespace as it will be stored. Stages add what they learn. */
    NamespaceConfig config;

    @Nullable
    Site site;

    /** The volume that has this backend open now, and lets go of it in this change. */
    @Nullable
    Volume predecessor;

    @Nullable
    Lease lease;

    boolean createdFile;
    boolean resizedFile;

    private final Deque<Runnable> undo = new ArrayDeque<>();
    private boolean aborted;

    Step(NamespaceKey key, @Nullable Volume old, NamespaceConfig config) {
        this.key = key;
        this.old = old;
        this.config = config;
    }

    /** Whether hosts keep the very same disk, so that nothing is closed or opened. */
    boolean keepsVolume() {
        return old != null
                && old.config().enabled()
                && config.enabled()
                && old.config().readOnly() == config.readOnly()
                && old.config().shared() == config.shared();
    }

    /** Whether hosts know it as the same disk, so that its reservations stay. */
    boolean keepsIdentity() {
        return old != null && old.config().identifiers().equals(config.identifiers());
    }

    private boolean becomesShared() {
        return old != null
                && keepsIdentity()
                && config.shared()
                && !old.config().shared();
    }

    /**
     * Sharing gives up reservations, and would let in the hosts that one keeps out. Hosts cannot register from now until
     * the change is stored or given up.
     */
    void checkNotReserved() {
        if (becomesShared() && !requireNonNull(old).record().reservations().pauseIfUnused()) {
            throw conflict(
                    key + " cannot become shared while hosts have reservation keys registered; clear them first");
        }
    }

    /** For a change that is given up. Unlike {@link #abort}, it waits for no disk. */
    void resumeReservations() {
        if (becomesShared()) {
            requireNonNull(old).record().reservations().resume(true);
        }
    }

    private boolean keepsStorage() {
        return old != null && old.config().backend().sameStorageAs(config.backend());
    }

    /** Whether this change states a size that was not stated before. Only then may a file grow. */
    boolean statesNewSize() {
        Long size = config.backend().size();
        return size != null
                && !(old != null
                        && keepsStorage()
                        && size.equals(old.config().backend().size()));
    }

    boolean needsGrowth(@Nullable BlockStore store) {
        return store != null && store.sizeBytes() < config.backend().knownBytes();
    }

    /** Whether the step has to look at a file or a device. */
    boolean needsDisk() {
        return config.backend().type().hasPath()
                && (statesNewSize() || !keepsStorage() || (config.enabled() && !keepsVolume()));
    }

    Path path() {
        return config.backend().location();
    }

    /** First stage: looks at the path, and touches nothing. */
    void inspect(StorageRoots.View roots, boolean keepMissingDisabled) {
        site = Site.at(path(), roots);
        if (site.exists()) {
            site.require(config.backend());
        } else if (old == null && statesNewSize()) {
            BackingFiles.checkCreatable(site.real());
        } else if (old == null && (config.enabled() || !keepMissingDisabled)) {
            boolean file = config.backend().type() == BackendType.FILE;
            throw invalid(
                    "backend.path",
                    quote(path().toString()) + " does not exist" + (file ? "; give a size to create it" : ""));
        } else if (old != null && (!keepsStorage() || statesNewSize() || config.blockSize() == null)) {
            throw invalid(
                    "backend.path",
                    quote(path().toString()) + " does not exist, and a file is made only for a new namespace");
        }
        if (old != null && keepsVolume()) {
            checkGrowable(old);
        }
    }

    private void checkGrowable(Volume volume) {
        BlockStore store = volume.store();
        if (store == null || !requireNonNull(site).identity().equals(volume.identity())) {
            throw conflict(
                    "the file of " + key + " cannot grow while it is unavailable, or is not the one being served");
        }
        if (requireNonNull(config.backend().size()) < store.sizeBytes()) {
            throw conflict("the size of " + key + " can only grow, and its file has " + store.sizeBytes() + " bytes");
        }
    }

    /** Second stage, for a memory or null backend. */
    void provideVolatile() {
        if (keepsVolume()) {
            return;
        }
        Lease kept = old != null && keepsStorage() ? old.lease() : null;
        long size = requireNonNull(config.backend().size());
        if (kept != null && kept.store().sizeBytes() <= size && kept.share()) {
            hold(kept);
        } else {
            hold(Backends.openVolatile(config.backend()));
        }
    }

    /** Second stage, for a file or a device: makes, opens and grows it. A dry run only opens it. */
    void provide(Backends backends, StorageRoots.View roots, boolean dryRun) {
        Site found = requireNonNull(site);
        if (found.exists()) {
            provideExisting(backends, found, dryRun);
        } else if (old == null && statesNewSize() && !dryRun) {
            create(backends, roots, found.real());
        }
    }

    private void create(Backends backends, StorageRoots.View roots, Path real) {
        BackingFiles.createEmpty(real);
        createdFile = true;
        resizedFile = true;
        onAbort(() -> BackingFiles.delete(real));
        BackingFiles.resize(
                real,
                0,
                requireNonNull(config.backend().size()),
                config.backend().preallocate());
        config = config.withStorage(config.backend().asCreated(), config.blockSize());
        site = Site.at(real, roots);
        if (config.enabled()) {
            hold(backends.open(config, site));
        }
    }

    private void provideExisting(Backends backends, Site found, boolean dryRun) {
        long wanted = statesNewSize() ? requireNonNull(config.backend().size()) : 0;
        boolean grows = wanted > found.sizeBytes();
        if (grows && config.readOnly() && !keepsStorage()) {
            throw invalid(
                    "backend.size", "is more than the file has, and a read-only namespace leaves its file as it is");
        }
        BlockStore store = predecessor == null ? null : predecessor.store();
        if (store == null && !keepsVolume() && (config.enabled() || grows)) {
            // A disabled namespace takes the lock too, for as long as it takes to grow the file.
            hold(backends.open(config, found));
            store = requireNonNull(lease).store();
        } else if (store != null && !config.readOnly() && !Files.isWritable(found.real())) {
            throw invalid("backend.path", "the target may not write to " + quote(path().toString()));
        }
        if (store != null) {
            long present = found.kind() == Site.Kind.FILE ? found.sizeBytes() : store.sizeBytes();
            checkNoTroubleIsHidden(present);
            long size = Math.max(wanted, present);
            config = Backends.learn(config, store.traits(), size);
            Backends.verify(config, store.traits(), size);
        }
        if (grows && !dryRun) {
            // Another target may already be using the new end of a shared file.
            if (!config.shared()) {
                onAbort(() -> cutBack(found, wanted));
            }
            BackingFiles.resize(
                    found.real(), found.sizeBytes(), wanted, config.backend().preallocate());
            resizedFile = true;
            if (lease != null) {
                Backends.followSize(lease.store(), 0);
            }
        }
    }

    private void cutBack(Site to, long fromBytes) {
        Runnable cut = () -> {
            BackingFiles.resize(to.real(), fromBytes, to.sizeBytes(), false);
            BackingFiles.sync(to.real());
        };
        Volume serving = keepsVolume() ? old : predecessor;
        if (serving == null) {
            cut.run();
        } else {
            serving.unlessGrownPast(to.sizeBytes(), cut);
        }
    }

    /** A change of readOnly or shared opens the backend afresh. Only disabling it says that the data was checked. */
    private void checkNoTroubleIsHidden(long presentBytes) {
        if (old == null || !old.config().enabled() || !config.enabled()) {
            return;
        }
        if (old.store() != null && old.trouble() != null) {
            throw conflict(requireNonNull(old.trouble()));
        }
        if (presentBytes < old.config().backend().knownBytes()) {
            throw conflict(quote(path().toString())
                    + " has shrunk or been replaced; check the data, then disable and enable it");
        }
    }

    private void hold(Lease opened) {
        lease = opened;
        onAbort(opened::release);
    }

    /** A call that was given up on may still finish, and then takes back its own work. */
    private void onAbort(Runnable action) {
        synchronized (undo) {
            if (!aborted) {
                undo.push(action);
                return;
            }
        }
        action.run();
        throw new ConfigException(ConfigException.Kind.UNAVAILABLE, "the change was given up");
    }

    /** Takes back what the step did. May hang with the disk. */
    void abort() {
        List<Runnable> actions;
        synchronized (undo) {
            aborted = true;
            actions = List.copyOf(undo);
            undo.clear();
        }
        RuntimeException failure = null;
        for (Runnable action : actions) {
            try {
                action.run();
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
