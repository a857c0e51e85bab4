package io.nvmeof.volume;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendType;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.DiskRecord.Faults;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Identities;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One namespace's part in a change, up to the point where the change is stored. Whatever it does to a disk it can undo.
 * {@link Provisioning} calls the stages in order, each for all steps before the next.
 */
final class VolumeChange {
    final NamespaceKey key;
    final @Nullable Volume old;

    /** {@link ChangeOption#REOPEN} or {@link ChangeOption#ADOPT}, if the operator asked for that. */
    final @Nullable ChangeOption renewal;

    /** The faults that the operator has acted on with this step. One that comes meanwhile stays. */
    final @Nullable Faults forgiven;

    final Undo undo = new Undo();

    /** The namespace as it will be stored. Stages add what they learn. */
    NamespaceConfig config;

    @Nullable
    FileOrDevice site;

    /** The volume that has this backend open now, and lets go of it in this change. */
    @Nullable
    Volume predecessor;

    @Nullable
    Lease lease;

    /** What the backend is known by from now on; null to keep what is known. */
    @Nullable
    Evidence evidence;

    /** The other disks whose data this backend held. */
    List<DiskRecord> superseded = List.of();

    /** Whether the backend shows that the mounts it lies in are the right ones. */
    boolean vouchesForPlaces;

    boolean createdFile;
    boolean resizedFile;

    VolumeChange(
            NamespaceKey key,
            @Nullable Volume old,
            NamespaceConfig config,
            @Nullable ChangeOption renewal,
            Identities identities) {
        this.key = key;
        this.old = old;
        this.config = config;
        this.renewal = renewal;
        boolean enables = old != null && !old.config().enabled() && config.enabled();
        forgiven = enables || renewal != null ? identities.faultsOf(key, config) : null;
    }

    /** Whether hosts keep the very same disk, so that nothing is closed or opened. */
    boolean keepsVolume() {
        return old != null
                && renewal == null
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

    /** For a change that is given up. Unlike {@link #undo}, it waits for no disk. */
    void resumeReservations() {
        if (becomesShared()) {
            requireNonNull(old).record().reservations().resume(true);
        }
    }

    boolean keepsStorage() {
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
                && (statesNewSize()
                        || !keepsStorage()
                        || !keepsIdentity()
                        || renewal != null
                        || (config.enabled() && !keepsVolume()));
    }

    Path path() {
        return config.backend().location();
    }

    /** Gets a memory or null backend ready. */
    void provideVolatile(Identities identities) {
        if (keepsVolume()) {
            return;
        }
        DiskRecord known = identities.find(key, config);
        if (known != null) {
            throw conflict(key + " cannot be blank under the identity of " + quote(known.path())
                    + "; give it a uuid and an nguid of its own");
        }
        Lease kept = old != null && keepsStorage() ? old.lease() : null;
        long size = requireNonNull(config.backend().size());
        boolean shrinks = kept != null && kept.store().sizeBytes() > size;
        if (shrinks && config.backend().type() == BackendType.MEMORY) {
            throw conflict("the size of " + key + " can only grow while it holds data; delete it to start afresh");
        }
        hold(kept != null && !shrinks && kept.share() ? kept : PathDriver.openVolatile(config.backend()));
    }

    Lease hold(Lease opened) {
        lease = opened;
        undo.add(opened::release);
        return opened;
    }
}
