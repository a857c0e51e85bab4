package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.drive.Driver.Inspected;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.Lineage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The first half of a change's work on drives: claims them, and gets every backend ready while nothing is stored or
 * served yet. It holds no lock, and may wait for a disk.
 */
public final class Provisioning {
    private final Drives drives;
    private final Claims.Claim claim;
    private final Set<ChangeOption> options;
    private final List<DriveChange> changes = new ArrayList<>();

    /** The drives that end with this change. */
    private final Map<NamespaceKey, Drive> leaving = new HashMap<>();

    private final List<Drive> deleted = new ArrayList<>();
    private final Purge purge;

    private Provisioning(Drives drives, Claims.Claim claim, Set<ChangeOption> options) {
        this.drives = drives;
        this.claim = claim;
        this.options = options;
        purge = new Purge(drives, claim);
    }

    /** Returns the second half, or takes back what it has done and throws. */
    public static Handover prepare(Drives drives, Claims.Claim claim, Set<ChangeOption> options, Proposal proposal) {
        Provisioning provisioning = new Provisioning(drives, claim, options);
        try {
            provisioning.plan(proposal);
            return provisioning.provide(proposal);
        } catch (RuntimeException | Error e) {
            provisioning.undo();
            throw e;
        }
    }

    private void undo() {
        Map<Undo, Path> undos = purge.holds();
        changes.forEach(change -> undos.put(change.undo(), change.wanted().path()));
        drives.work.undo(undos);
    }

    private void plan(Proposal proposal) {
        Map<NamespaceKey, Optional<Disk>> wanted = Disk.changedBy(proposal);
        ChangeOption renewal = ChangeOption.renewalIn(options).orElse(null);
        if (renewal != null) {
            for (NamespaceKey key : proposal.mentions().named()) {
                wanted.put(key, Optional.of(toRenew(key, proposal.after().namespace(key), renewal)));
            }
        }
        claim.take(wanted.keySet());
        // A repeated purge finds nothing to change, and must wait for the first all the same.
        claim.take(proposal.mentions().named());
        List<Object> names = new ArrayList<>();
        wanted.forEach((key, next) -> {
            Drive old = drives.get(key);
            DriveChange change = next.map(disk -> changeOf(old, disk, renewal)).orElse(null);
            if (change != null) {
                changes.add(change);
                names.addAll(change.wanted().names());
            } else {
                deleted.add(requireNonNull(old));
            }
            if (old != null) {
                names.addAll(old.disk().names());
                names.addAll(old.storageNames());
            }
            if (old != null && (change == null || !change.keepsDrive())) {
                leaving.put(key, old);
            }
        });
        claim.take(names);
    }

    private Disk toRenew(NamespaceKey key, @Nullable NamespaceConfig namespace, ChangeOption renewal) {
        if (namespace == null) {
            throw ConfigException.notFound(key.toString());
        }
        Disk disk = Disk.of(key, namespace);
        if (!drives.driverOf(disk).keepsData()) {
            throw conflict(key + " has no file or device");
        }
        if (renewal == ChangeOption.REOPEN && !disk.enabled()) {
            throw conflict(key + " is disabled; enable it instead");
        }
        return disk;
    }

    private DriveChange changeOf(@Nullable Drive old, Disk disk, @Nullable ChangeOption renewal) {
        boolean enables = old != null && !old.disk().enabled() && disk.enabled();
        DiskRecord.Faults forgiven = enables || renewal != null ? drives.identities.faultsOf(disk) : null;
        return new DriveChange(old, disk, drives.driverOf(disk), renewal, forgiven, new Undo());
    }

    /** Each stage ends for all backends before the next begins. */
    private Handover provide(Proposal proposal) {
        Lineage lineage = new Lineage(drives.identities, proposal.mentions(), proposal.after());
        var context = new Driver.Context(
                drives.identities,
                drives.roots.view(),
                lineage,
                proposal.after().pools(),
                options);
        List<DriveChange> busy = new ArrayList<>();
        List<Prepared> prepared = new ArrayList<>();
        for (DriveChange change : changes) {
            if (change.driver().hasWork(change) && !isOnlyImagined(change.wanted(), proposal)) {
                busy.add(change);
            } else {
                prepared.add(Prepared.asWanted(change, null));
            }
        }
        List<Inspected> inspected =
                onDisks(busy, DriveChange::wanted, each -> each.driver().inspect(each, context));
        Set<Object> names = new HashSet<>();
        for (Inspected backend : inspected) {
            names.addAll(backend.storageNames());
            names.addAll(backend.disk().names());
        }
        claim.take(names);
        checkSharing(inspected);

        Map<Object, Drive> holders = new HashMap<>();
        leaving.values().forEach(drive -> drive.openKey().ifPresent(key -> holders.put(key, drive)));
        Function<Inspected, Prepared> provide =
                each -> each.provide().apply(holders.get(each.storageNames().getFirst()));
        Set<Path> unsynced = new LinkedHashSet<>();
        for (Prepared ready : onDisks(inspected, Inspected::disk, provide)) {
            prepared.add(ready);
            unsynced.addAll(ready.unsynced());
            ready.records().forEach(edit -> names.addAll(edit.names()));
        }
        claim.take(names);
        // After all files are written, so that one commit of the file system's journal serves them all.
        drives.work.forEach(unsynced, Function.identity(), BackingFiles::sync);
        if (options.contains(ChangeOption.PURGE)) {
            purge.prepare(deleted);
        }
        return new Handover(drives, proposal, prepared, leaving, purge, this::undo);
    }

    /** A dry run makes no image for a new volume. */
    private boolean isOnlyImagined(Disk disk, Proposal proposal) {
        String volume = disk.volume();
        return options.contains(ChangeOption.DRY_RUN)
                && volume != null
                && !proposal.before().pools().volumes().containsKey(volume)
                && !proposal.after().pools().volume(volume).origin().existing();
    }

    private <T, R> List<R> onDisks(List<T> items, Function<T, Disk> diskOf, Function<T, R> stage) {
        return drives.work.map(items, diskOf.andThen(Disk::path), item -> {
            try {
                return stage.apply(item);
            } catch (ConfigException e) {
                throw e.about(diskOf.apply(item).key());
            }
        });
    }

    /** Enabled namespaces may have one backend only if none of them writes. */
    private void checkSharing(List<Inspected> inspected) {
        Map<Object, Disk> users = new HashMap<>();
        for (Inspected backend : inspected) {
            Disk disk = backend.disk();
            if (disk.enabled()) {
                backend.storageNames().forEach(name -> refuseSharing(disk, users.computeIfAbsent(name, _ -> disk)));
            }
        }
        users.forEach((name, disk) -> {
            for (Drive drive : drives.index.named(name)) {
                Disk other = drive.disk();
                if (other.enabled() && !leaving.containsKey(other.key())) {
                    refuseSharing(disk, other);
                }
            }
        });
    }

    private static void refuseSharing(Disk disk, Disk other) {
        if (!disk.key().equals(other.key()) && !(disk.readOnly() && other.readOnly())) {
            throw conflict(disk.key() + " cannot use " + disk.quotedPath() + ", the backend of " + other.key()
                    + ": namespaces may share one only if all are read-only");
        }
    }
}
