package io.nvmeof.volume;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.BackendType;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.control.Outcome;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.Sighting;
import io.nvmeof.volume.identity.StorageRoots;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Deletes the files of the namespaces that a change deletes: only those that the target made, and nobody else uses. */
final class Purge {
    /**
     * A file that the target made, and what is held so that nobody takes it meanwhile.
     *
     * @param spared whether another disk's data is in it by now
     */
    private record Doomed(FileOrDevice site, boolean spared, Undo holds) {}

    private final PathDriver backends;
    private final Identities identities;
    private final Map<Object, Doomed> doomed = new ConcurrentHashMap<>();
    private final Map<Volume, FileOrDevice> sites = new ConcurrentHashMap<>();
    private final Map<Volume, String> reasons = new ConcurrentHashMap<>();

    /** Those whose files are missing, and not merely hidden by a missing mount. */
    private final Set<Volume> vanished = ConcurrentHashMap.newKeySet();

    private volatile boolean stored;

    Purge(PathDriver backends) {
        this.backends = backends;
        identities = backends.identities();
    }

    /** Decides on each file, and locks those that go. After a failure, call {@link #undo}. */
    void prepare(Collection<Volume> deleted, Collection<Volume> staying) {
        StorageRoots.View roots = backends.roots().view();
        List<Volume> files = deleted.stream().filter(Purge::isFile).toList();
        backends.disks().forEach(files, Volume::path, volume -> judge(volume, FileOrDevice.at(volume.path(), roots)));
        if (doomed.isEmpty()) {
            return;
        }
        List<Volume> neighbours = staying.stream()
                .filter(volume -> isFile(volume)
                        && volume.identity().map(doomed::containsKey).orElse(true))
                .toList();
        backends.disks().forEach(neighbours, Volume::path, volume -> {
            if (volume.locate(roots).filter(doomed::containsKey).isPresent()) {
                throw conflict("cannot purge " + quote(volume.path().toString()) + ": it is also the backend of "
                        + volume.key());
            }
        });
        Map<Optional<Object>, List<Volume>> holders = files.stream().collect(Collectors.groupingBy(Volume::identity));
        backends.disks()
                .forEach(
                        doomed.values(),
                        file -> file.site().real(),
                        file -> lock(
                                file,
                                holders.getOrDefault(Optional.of(file.site().identity()), List.of())));
    }

    private static boolean isFile(Volume volume) {
        return volume.config().backend().type() == BackendType.FILE;
    }

    private void judge(Volume volume, FileOrDevice site) {
        sites.put(volume, site);
        DiskRecord known = identities.find(volume.key(), volume.config());
        if (!site.exists()) {
            reasons.put(volume, "nothing is at this path, so the disk's file stays wherever it is now");
            if (identities.places().changeAbove(volume.path()).isEmpty()) {
                vanished.add(volume);
            }
        } else if (known == null || !known.evidence().made()) {
            reasons.put(volume, "the target did not make it");
        } else if (site.kind() != FileOrDevice.Kind.FILE || Files.isSymbolicLink(volume.path())) {
            reasons.put(volume, "it is a link or a folder, and not the file that the target made");
        } else {
            judgeFile(volume, site, known);
        }
    }

    private void judgeFile(Volume volume, FileOrDevice site, DiskRecord known) {
        Sighting seen = Identities.look(site, known);
        if (!seen.isFileOf(known)
                || !volume.identity().map(site.identity()::equals).orElse(true)) {
            reasons.put(volume, "it is not the file that the target made");
            return;
        }
        Optional<String> objection = identities
                .objection(volume.config(), known, seen)
                .or(() -> seen.isAsLeftBy(known)
                        ? Optional.empty()
                        : Optional.of("something other than the target has changed it"));
        objection.ifPresent(reason -> reasons.put(volume, reason));
        doomed.merge(
                site.identity(),
                new Doomed(site, objection.isPresent(), new Undo()),
                (first, second) -> first.spared() ? second : first);
    }

    /** Whoever serves a file has a lock on it. So if ours are put aside and an exclusive one is granted, nobody does. */
    private void lock(Doomed file, List<Volume> holders) {
        String path = quote(file.site().real().toString());
        try {
            for (Volume holder : holders) {
                Lease lease = holder.lease();
                if (lease != null && lease.share()) {
                    file.holds().add(lease::release);
                    if (!holder.config().shared() && !holder.config().readOnly()) {
                        return;
                    }
                    lease.store().holdSharedLock(false);
                    file.holds().add(() -> lockAgain(lease, path));
                }
            }
            // NFS grants an exclusive lock to a writer only.
            NativeFile probe = file.site().open(Files.isWritable(file.site().real()));
            file.holds().add(probe::close);
            probe.tryLock(true);
        } catch (NativeException e) {
            throw conflict("cannot purge " + path + ": "
                    + (e.errno() == Errno.EAGAIN ? "it is in use by another target or process" : e.getMessage()));
        }
    }

    private void lockAgain(Lease lease, String path) {
        try {
            if (!stored) {
                lease.store().holdSharedLock(true);
            }
        } catch (NativeException e) {
            throw conflict("cannot lock " + path + " again: " + e.getMessage());
        }
    }

    /** Once the change is stored. Returns the files that stay. */
    List<Outcome.KeptFile> run() {
        stored = true;
        try {
            backends.disks().forEach(doomed.values(), file -> file.site().real(), file -> {
                if (!file.spared()) {
                    BackingFiles.delete(file.site());
                }
                file.holds().run();
            });
        } catch (ConfigException e) {
            undo();
            throw e.about("the namespace is deleted, but its file is not");
        }
        List<Outcome.KeptFile> kept = new ArrayList<>();
        sites.forEach((volume, site) -> {
            Doomed file = doomed.get(site.identity());
            String reason = reasons.get(volume);
            boolean gone = file != null && !file.spared() && file.site().real().equals(site.real());
            if (!gone) {
                kept.add(new Outcome.KeptFile(
                        volume.path().toString(), requireNonNullElse(reason, "it is a second name of the file")));
            }
            if (gone || vanished.contains(volume)) {
                identities.ledger().forget(Identities.namesOf(volume.key(), volume.config()));
            }
        });
        kept.sort(Comparator.comparing(Outcome.KeptFile::path));
        return kept;
    }

    /** Starts to let go of what is still held. */
    List<CompletableFuture<Void>> undo() {
        return doomed.values().stream()
                .map(file -> backends.disks().undo(file.holds(), file.site().real()))
                .toList();
    }
}
