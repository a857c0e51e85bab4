package io.nvmeof.volume;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import io.nvmeof.volume.Handover.KeptFile;
import io.nvmeof.volume.identity.Disk;
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Sighting;
import io.nvmeof.volume.identity.StorageRoots;
import io.nvmeof.volume.identity.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Deletes the files of the namespaces that a change deletes: only those that the target made, and nobody else uses. */
final class Purge {
    /**
     * A file that the target made, and what is held so that nobody takes it meanwhile.
     *
     * @param spared whether another disk's data is in it by now
     */
    private record Doomed(FileOrDevice found, boolean spared, Undo holds) {
        Path real() {
            return found.real();
        }
    }

    /**
     * What lies at the path of a namespace that goes.
     *
     * @param reason why it stays, if it does
     * @param vanished whether it is missing, and not merely hidden by a missing mount
     */
    private record Finding(Disk disk, FileOrDevice found, String reason, boolean vanished) {}

    private final Volumes volumes;
    private final Claims.Claim claim;

    private final Map<Object, Doomed> doomed = new ConcurrentHashMap<>();
    private List<Finding> findings = List.of();

    private volatile boolean stored;

    Purge(Volumes volumes, Claims.Claim claim) {
        this.volumes = volumes;
        this.claim = claim;
    }

    /** Decides on each file, and locks those that go. After a failure, let go of the {@link #holds}. */
    void prepare(List<Volume> deleted) {
        StorageRoots.View roots = volumes.roots.view();
        List<Volume> files = deleted.stream().filter(Purge::isFile).toList();
        findings =
                volumes.work.map(files, Purge::pathOf, volume -> judge(volume, FileOrDevice.at(pathOf(volume), roots)));
        if (doomed.isEmpty()) {
            return;
        }
        claim.take(doomed.keySet());
        Set<Volume> neighbours = volumes.all().stream()
                .filter(volume -> isFile(volume)
                        && volume.openKey().map(doomed::containsKey).orElse(true))
                .collect(Collectors.toCollection(HashSet::new));
        files.forEach(neighbours::remove);
        volumes.work.forEach(neighbours, Purge::pathOf, volume -> {
            Disk disk = volume.disk();
            if (volume.openKey().isPresent()
                    || volume.keyAtPath(roots).filter(doomed::containsKey).isPresent()) {
                throw conflict("cannot purge " + disk.quotedPath() + ": it is also the backend of " + disk.key());
            }
        });
        Map<Optional<Object>, List<Volume>> holders = files.stream().collect(Collectors.groupingBy(Volume::openKey));
        volumes.work.forEach(
                doomed.values(),
                Doomed::real,
                file -> lock(file, holders.getOrDefault(Optional.of(file.found().key()), List.of())));
    }

    private static boolean isFile(Volume volume) {
        return volume.disk().backend() instanceof BackendConfig.File;
    }

    private static Path pathOf(Volume volume) {
        return volume.disk().path();
    }

    private Finding judge(Volume volume, FileOrDevice found) {
        boolean vanished = !found.exists()
                && volumes.identities.mounts().changeAbove(pathOf(volume)).isEmpty();
        return new Finding(volume.disk(), found, condemnOrExcuse(volume, found), vanished);
    }

    private String condemnOrExcuse(Volume volume, FileOrDevice found) {
        DiskRecord known = volumes.identities.find(volume.disk());
        if (!found.exists()) {
            return "nothing is at this path, so the disk's file stays wherever it is now";
        } else if (known == null || !known.evidence().made()) {
            return "the target did not make it";
        } else if (!found.isFile() || Files.isSymbolicLink(pathOf(volume))) {
            return "it is a link or a folder, and not the file that the target made";
        }
        Verdict verdict = Sighting.of(found, known).judge(known, volume.disk().shared());
        if (!verdict.isSameFile() || !volume.openKey().map(found.key()::equals).orElse(true)) {
            return "it is not the file that the target made";
        }
        boolean spared = verdict.objection() != null || verdict.match() != Verdict.Match.AS_LEFT;
        doomed.merge(
                found.key(), new Doomed(found, spared, new Undo()), (first, next) -> first.spared() ? next : first);
        return spared
                ? requireNonNullElse(verdict.objection(), "something other than the target has changed it")
                : "it is a second name of the file";
    }

    /** Whoever serves a file has a lock on it. So if ours are put aside and an exclusive one is granted, nobody does. */
    private void lock(Doomed file, List<Volume> holders) {
        String path = quote(file.real().toString());
        try {
            for (Volume holder : holders) {
                Lease lease = holder.lease();
                if (lease != null && lease.share()) {
                    file.holds().add(lease::release);
                    if (holder.disk().isExclusive()) {
                        return;
                    }
                    lease.store().holdSharedLock(false);
                    file.holds().add(() -> lockAgain(lease, path));
                }
            }
            // NFS grants an exclusive lock to a writer only.
            NativeFile probe = file.found().open(Files.isWritable(file.real()));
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
    List<KeptFile> run() {
        stored = true;
        try {
            volumes.work.forEach(doomed.values(), Doomed::real, file -> {
                if (!file.spared()) {
                    BackingFiles.delete(file.found());
                }
                file.holds().run();
            });
        } catch (ConfigException e) {
            volumes.work.undo(holds());
            throw e.about("the namespace is deleted, but its file is not");
        }
        List<KeptFile> kept = new ArrayList<>();
        for (Finding finding : findings) {
            Doomed file = doomed.get(finding.found.key());
            boolean gone = file != null && !file.spared() && file.real().equals(finding.found.real());
            if (!gone) {
                kept.add(new KeptFile(finding.disk.path().toString(), finding.reason));
            }
            if (gone || finding.vanished) {
                volumes.ledger().forget(finding.disk.names());
            }
        }
        kept.sort(Comparator.comparing(KeptFile::path));
        return kept;
    }

    /** What is still held, and where. */
    Map<Undo, Path> holds() {
        return new HashMap<>(doomed.values().stream().collect(Collectors.toMap(Doomed::holds, Doomed::real)));
    }
}
