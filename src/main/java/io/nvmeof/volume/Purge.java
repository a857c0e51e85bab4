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
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.Sighting;
import io.nvmeof.volume.identity.StorageRoots;
import io.nvmeof.volume.identity.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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
    private record Doomed(FileOrDevice site, boolean spared, Undo holds) {
        Path real() {
            return site.real();
        }
    }

    private final Volumes volumes;
    private final Claims.Claim claim;
    private final Identities identities;
    private final Map<Object, Doomed> doomed = new ConcurrentHashMap<>();
    private final Map<Volume, FileOrDevice> sites = new ConcurrentHashMap<>();
    private final Map<Volume, String> reasons = new ConcurrentHashMap<>();

    /** Those whose files are missing, and not merely hidden by a missing mount. */
    private final Set<Volume> vanished = ConcurrentHashMap.newKeySet();

    private volatile boolean stored;

    Purge(Volumes volumes, Claims.Claim claim) {
        this.volumes = volumes;
        this.claim = claim;
        identities = volumes.identities;
    }

    /** Decides on each file, and locks those that go. After a failure, let go of the {@link #holds}. */
    void prepare(List<Volume> deleted) {
        StorageRoots.View roots = volumes.roots.view();
        List<Volume> files = deleted.stream().filter(Purge::isFile).toList();
        volumes.work.forEach(files, Purge::pathOf, volume -> judge(volume, FileOrDevice.at(pathOf(volume), roots)));
        if (doomed.isEmpty()) {
            return;
        }
        claim.take(doomed.keySet());
        List<Volume> neighbours = volumes.all().stream()
                .filter(volume -> isFile(volume) && !sites.containsKey(volume))
                .filter(volume -> volume.openKey().map(doomed::containsKey).orElse(true))
                .toList();
        volumes.work.forEach(neighbours, Purge::pathOf, volume -> {
            if (volume.openKey()
                    .or(() -> volume.keyAtPath(roots))
                    .filter(doomed::containsKey)
                    .isPresent()) {
                throw conflict("cannot purge " + volume.disk().quotedPath() + ": it is also the backend of "
                        + volume.disk().key());
            }
        });
        Map<Optional<Object>, List<Volume>> holders = files.stream().collect(Collectors.groupingBy(Volume::openKey));
        volumes.work.forEach(
                doomed.values(),
                Doomed::real,
                file -> lock(file, holders.getOrDefault(Optional.of(file.site().key()), List.of())));
    }

    private static boolean isFile(Volume volume) {
        return volume.disk().backend() instanceof BackendConfig.File;
    }

    private static Path pathOf(Volume volume) {
        return volume.disk().path();
    }

    private void judge(Volume volume, FileOrDevice site) {
        sites.put(volume, site);
        DiskRecord known = identities.find(volume.disk());
        if (!site.exists()) {
            reasons.put(volume, "nothing is at this path, so the disk's file stays wherever it is now");
            if (identities.mounts().changeAbove(pathOf(volume)).isEmpty()) {
                vanished.add(volume);
            }
        } else if (known == null || !known.evidence().made()) {
            reasons.put(volume, "the target did not make it");
        } else if (!site.isFile() || Files.isSymbolicLink(pathOf(volume))) {
            reasons.put(volume, "it is a link or a folder, and not the file that the target made");
        } else {
            judgeFile(volume, site, known);
        }
    }

    private void judgeFile(Volume volume, FileOrDevice site, DiskRecord known) {
        Verdict verdict = Sighting.of(site, known).judge(known, volume.disk().shared());
        if (!verdict.isSameFile() || !volume.openKey().map(site.key()::equals).orElse(true)) {
            reasons.put(volume, "it is not the file that the target made");
            return;
        }
        boolean spared = verdict.objection() != null || verdict.match() != Verdict.Match.AS_LEFT;
        if (spared) {
            reasons.put(
                    volume, requireNonNullElse(verdict.objection(), "something other than the target has changed it"));
        }
        doomed.merge(
                site.key(), new Doomed(site, spared, new Undo()), (first, second) -> first.spared() ? second : first);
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
            NativeFile probe = file.site().open(Files.isWritable(file.real()));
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
                    BackingFiles.delete(file.site());
                }
                file.holds().run();
            });
        } catch (ConfigException e) {
            volumes.work.undo(holds());
            throw e.about("the namespace is deleted, but its file is not");
        }
        List<KeptFile> kept = new ArrayList<>();
        sites.forEach((volume, site) -> {
            Doomed file = doomed.get(site.key());
            String reason = reasons.get(volume);
            boolean gone = file != null && !file.spared() && file.real().equals(site.real());
            if (!gone) {
                kept.add(new KeptFile(
                        pathOf(volume).toString(), requireNonNullElse(reason, "it is a second name of the file")));
            }
            if (gone || vanished.contains(volume)) {
                identities.ledger().forget(volume.disk().names());
            }
        });
        kept.sort(Comparator.comparing(KeptFile::path));
        return kept;
    }

    /** What is still held, and where. */
    Map<Undo, Path> holds() {
        return new HashMap<>(doomed.values().stream().collect(Collectors.toMap(Doomed::holds, Doomed::real)));
    }
}
