package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNull;

import io.nvmeof.ceph.CephClients;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.Pools;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.field.BackendType;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.DiskLedger;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.drive.identity.Verdict;
import io.nvmeof.storage.RbdStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.StoreTraits;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rbd.RbdImage;
import io.vertx.core.Context;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Volumes in Ceph. A drive that may write holds its image's exclusive lock, which is its turn. A shared one takes the turn
 * only while a host can reach it here, and else stands by. Ceph fences a holder that falls silent before it lets another in.
 */
final class RbdDriver implements Driver {
    private static final String UNWANTED = "it takes its turn once a host has a usable path to it on this target";

    private final Storage storage;
    private final CephClients clients;
    private final Supplier<Pools> pools;
    private volatile Set<NamespaceKey> wanted = Set.of();

    RbdDriver(Storage storage, CephClients clients, Supplier<Pools> pools) {
        this.storage = storage;
        this.clients = clients;
        this.pools = pools;
    }

    /** Returns those that were not wanted before. */
    List<NamespaceKey> want(Set<NamespaceKey> now) {
        Set<NamespaceKey> before = wanted;
        wanted = now;
        return now.stream().filter(key -> !before.contains(key)).toList();
    }

    private boolean isUnwanted(Disk disk) {
        return disk.takesTurns() && !wanted.contains(disk.key());
    }

    @Override
    public boolean keepsData() {
        return true;
    }

    @Override
    public boolean hasWork(DriveChange change) {
        return !change.keepsDrive();
    }

    /** It is opened only once the change is stored, as that may wait for another target's turn to end. */
    @Override
    public Inspected inspect(DriveChange change, Context context) {
        Disk stated = change.wanted();
        DiskRecord known = context.identities().find(stated);
        boolean adopts = change.renewal() == ChangeOption.ADOPT;
        if (known != null && known.type() != BackendType.VOLUME && !adopts) {
            if (stated.enabled()) {
                throw conflict(
                        Verdict.notTheDisk(stated, "that was a " + known.type().label()));
            }
            return new Inspected(
                    stated,
                    List.of(stated.path()),
                    _ -> new Prepared(change, stated, stated.path(), null, List.of(), List.of(), null));
        }
        VolumeConfig volume = context.pools().volume(requireNonNull(stated.volume()));
        String imageId = adopts || known == null || known.deviceId() == null
                ? volume.origin().imageId()
                : known.deviceId();
        Disk disk =
                stated.with(stated.backend().asSeen(imageId, stated.backend().knownBytes()));
        List<DiskLedger.Edit> records =
                Identities.describing(disk, null, change.forgiven()).toList();
        return new Inspected(
                disk,
                List.of(disk.path()),
                _ -> new Prepared(change, disk, disk.path(), null, records, List.of(), null));
    }

    @Override
    public Lease open(Disk disk, StorageRoots.View roots) {
        VolumeConfig volume = pools.get().volume(requireNonNull(disk.volume()));
        CephClients.Client client =
                clients.hold(requireNonNull(pools.get().poolOf(volume).ceph()));
        try {
            return open(disk, volume.name(), client);
        } catch (NativeException e) {
            client.close();
            throw conflict("cannot open " + disk.quotedPath() + ": " + e.getMessage());
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }

    private Lease open(Disk disk, String name, CephClients.Client client) throws NativeException {
        boolean standsBy = isUnwanted(disk);
        RbdImage image = standsBy
                ? client.rados().openUnseen(name, null)
                : client.rados().open(name);
        try {
            String knownId = disk.backend().seen().diskId();
            if (knownId != null && !knownId.equals(image.id())) {
                throw conflict(Verdict.notTheDisk(disk, "Ceph's image has been replaced"));
            }
            if (standsBy) {
                throw new Standby(UNWANTED, image.sizeBytes());
            }
            if (!disk.readOnly()) {
                takeTurn(disk, image);
            }
            if (image.metadata(CephClients.UNFINISHED).isPresent()) {
                throw conflict("a target has begun to replace the data of " + disk.quotedPath()
                        + ", and finishes that when it runs");
            }
            PathPreparation.checkFits(disk, StoreTraits.PAGED, image.sizeBytes());
            RbdStore.Turn turn = disk.takesTurns()
                    ? RbdStore.Turn.LEASED
                    : disk.readOnly() ? RbdStore.Turn.NONE : RbdStore.Turn.HELD;
            return new Lease(storage.rbd().open(image, turn, client::close), null);
        } catch (NativeException | RuntimeException e) {
            image.close();
            throw e;
        }
    }

    private static void takeTurn(Disk disk, RbdImage image) throws NativeException {
        try {
            image.lock();
        } catch (NativeException e) {
            if (e.errno() == Errno.EINVAL) {
                throw conflict(
                        disk.quotedPath() + " cannot be fenced without Ceph's feature exclusive-lock; enable that");
            } else if (e.errno() != Errno.EROFS && e.errno() != Errno.EBUSY) {
                throw e;
            }
            throw disk.shared()
                    ? new Standby("another target has the turn", image.sizeBytes())
                    : new ConfigException(
                            ConfigException.Kind.IN_USE,
                            disk.quotedPath() + " is in use: another client of Ceph's has locked it");
        }
    }

    @Override
    public Optional<Drive.Status> reasonToLetGo(Disk disk, Lease lease) {
        return ((RbdStore) lease.store())
                .lapse()
                .map(why -> new Drive.Status(Drive.State.FAILED, why))
                .or(() -> isUnwanted(disk)
                        ? Optional.of(new Drive.Status(Drive.State.STANDBY, UNWANTED))
                        : Optional.empty());
    }

    /** At a stop too, or the next holder would have to wait until Ceph has given up on this one. */
    @Override
    public void seal(Disk disk, Lease lease) {
        lease.store().close();
    }
}
