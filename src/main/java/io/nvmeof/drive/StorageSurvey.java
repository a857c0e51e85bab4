package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.conflict;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.Inode;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.drive.identity.StorageRoots;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says how full the storage roots are, and which of their files no namespace or volume has. */
@Singleton
public record StorageSurvey(Drives drives) {
    static final int MAX_LISTED = 10_000;
    static final int MAX_VISITED = 200_000;
    static final int MAX_DEPTH = 8;

    /**
     * @param truncated whether the root has more files than were looked at or listed
     * @param changed why no file is made in it, if it is not the folder that it was
     * @param error why the root could not be read; the figures are then null
     */
    public record Root(
            String path,
            @Nullable Long capacityBytes,
            @Nullable Long freeBytes,
            List<UnusedFile> unusedFiles,
            boolean truncated,
            @Nullable String changed,
            @Nullable String error) {}

    public record UnusedFile(String path, long sizeBytes) {}

    public List<Root> survey() {
        StorageRoots.View view = drives.roots.view();
        return drives.roots.roots().stream().map(root -> survey(root, view)).toList();
    }

    private Root survey(Path root, StorageRoots.View view) {
        try {
            return drives.work.call(root, () -> walk(root, view));
        } catch (ConfigException e) {
            return new Root(root.toString(), null, null, List.of(), false, null, e.getMessage());
        }
    }

    private Root walk(Path root, StorageRoots.View view) {
        Walker walker = new Walker(view);
        Set<Inode> missed = new HashSet<>();
        for (Drive drive : drives.all()) {
            Disk disk = drive.disk();
            if (disk.backend() instanceof BackendConfig.File) {
                drive.openKey().ifPresent(walker.used::add);
                if (disk.path().startsWith(root)) {
                    drive.keyAtPath(view).ifPresent(walker.used::add);
                    drives.identities
                            .evidenceOf(disk)
                            .map(Evidence::inode)
                            .filter(inode -> drive.store() == null && !inode.equals(Inode.UNKNOWN))
                            .ifPresent(missed::add);
                }
            }
        }
        Pools pools = drives.pools();
        pools.keys()
                .map(pools::pathOf)
                .filter(path -> path.startsWith(root))
                .forEach(path -> FileOrDevice.keyAt(path, view).ifPresent(walker.used::add));
        try {
            Path real = root.toRealPath();
            FileStore store = Files.getFileStore(real);

            Files.walkFileTree(real, Set.of(), MAX_DEPTH, walker);
            // The file of a namespace that is closed may have been renamed.
            walker.unused.removeIf(
                    file -> !missed.isEmpty() && missed.contains(Identities.inodeAt(Path.of(file.path()))));
            walker.unused.sort(Comparator.comparing(UnusedFile::path));
            String changed = drives.identities.mounts().change(root).orElse(null);
            long capacity = store.getTotalSpace();
            long free = store.getUsableSpace();
            return new Root(root.toString(), capacity, free, walker.unused, walker.truncated, changed, null);
        } catch (IOException e) {
            throw conflict(IoErrors.reason(e));
        }
    }

    private static final class Walker extends SimpleFileVisitor<Path> {
        private final Set<Object> used = new HashSet<>();
        private final List<UnusedFile> unused = new ArrayList<>();
        private final StorageRoots.View view;
        private int visited;
        private boolean truncated;

        Walker(StorageRoots.View view) {
            this.view = view;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes facts) throws IOException {
            if (++visited > MAX_VISITED || unused.size() == MAX_LISTED) {
                truncated = true;
                return FileVisitResult.TERMINATE;
            }
            truncated |= facts.isDirectory();
            if (facts.isRegularFile()
                    && !used.contains(facts.fileKey())
                    && !file.getFileName().toString().startsWith(StorageRoots.WORK_PREFIX)
                    && !view.isReserved(file)) {
                unused.add(new UnusedFile(file.toString(), facts.size()));
            }
            return FileVisitResult.CONTINUE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) {
            return FileVisitResult.CONTINUE;
        }
    }
}
