package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.drive.Handover.KeptFile;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.Sighting;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.drive.identity.Verdict;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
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
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

    private final Drives drives;
    private final Claims.Claim claim;

    private final Map<Object, Doomed> doomed = new ConcurrentHashMap<>();
    private List<Finding> findings = List.of();

    private Set<Path> volumeFiles = Set.of();
    private volatile boolean stored;

    Purge(Drives drives, Claims.Claim claim) {
        this.drives = drives;
        this.claim = claim;
    }

    /** Decides on each file, and locks those that go. After a failure, let go of the {@link #holds}. */
    void prepare(List<Drive> deleted) {
        StorageRoots.View roots = drives.roots.view();
        List<Drive> files = deleted.stream().filter(Purge::isFile).toList();
        // No other volume's file can be one that was made for a namespace.
        List<Path> adopted = drives.pools().volumes().values().stream()
                .flatMap(volume -> Stream.ofNullable(volume.path()))
                .map(Path::of)
                .toList();
        volumeFiles = Set.copyOf(drives.work.map(
                adopted,
                Function.identity(),
                path -> FileOrDevice.at(path, roots).real()));
        findings = drives.work.map(files, Purge::pathOf, drive -> judge(drive, FileOrDevice.at(pathOf(drive), roots)));
        if (doomed.isEmpty()) {
            return;
        }
        claim.take(doomed.keySet());
        Set<Drive> neighbours = drives.all().stream()
                .filter(drive -> isFile(drive)
                        && drive.openKey().map(doomed::containsKey).orElse(true))
                .collect(Collectors.toCollection(HashSet::new));
        files.forEach(neighbours::remove);
        drives.work.forEach(neighbours, Purge::pathOf, drive -> {
            Disk disk = drive.disk();
            if (drive.openKey().isPresent()
                    || drive.keyAtPath(roots).filter(doomed::containsKey).isPresent()) {
                throw conflict("cannot purge " + disk.quotedPath() + ": it is also the backend of " + disk.key());
            }
        });
        Map<Optional<Object>, List<Drive>> holders = files.stream().collect(Collectors.groupingBy(Drive::openKey));
        drives.work.forEach(
                doomed.values(),
                Doomed::real,
                file -> lock(file, holders.getOrDefault(Optional.of(file.found().key()), List.of())));
    }

    private static boolean isFile(Drive drive) {
        return drive.disk().backend() instanceof BackendConfig.File;
    }

    private static Path pathOf(Drive drive) {
        return drive.disk().path();
    }

    private Finding judge(Drive drive, FileOrDevice found) {
        boolean vanished = !found.exists()
                && drives.identities.mounts().changeAbove(pathOf(drive)).isEmpty();
        return new Finding(drive.disk(), found, condemnOrExcuse(drive, found), vanished);
    }

    private String condemnOrExcuse(Drive drive, FileOrDevice found) {
        DiskRecord known = drives.identities.find(drive.disk());
        if (!found.exists()) {
            return "nothing is at this path, so the disk's file stays wherever it is now";
        } else if (drive.disk().volume() != null || volumeFiles.contains(found.real())) {
            return "it belongs to a volume, and goes when that is deleted";
        } else if (known == null || !known.evidence().made()) {
            return "the target did not make it";
        } else if (!found.isFile() || Files.isSymbolicLink(pathOf(drive))) {
            return "it is a link or a folder, and not the file that the target made";
        }
        Verdict verdict = Sighting.of(found, known).judge(known, drive.disk().shared());
        if (!verdict.isSameFile() || !drive.openKey().map(found.key()::equals).orElse(true)) {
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
    private void lock(Doomed file, List<Drive> holders) {
        String path = quote(file.real().toString());
        try {
            for (Drive holder : holders) {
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
            drives.work.forEach(doomed.values(), Doomed::real, file -> {
                if (!file.spared()) {
                    BackingFiles.delete(file.found());
                }
                file.holds().run();
            });
        } catch (ConfigException e) {
            drives.work.undo(holds());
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
                drives.ledger().forget(finding.disk.names());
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
