package io.nvmeof.drive.identity;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says where a backend may lie. Links are resolved at each use, since a root may be mounted after the start. The
 * methods touch the disks, and may hang with them.
 *
 * @param defaultPool a folder whose files may be backends, whether or not it is a root
 * @param reserved the target's own files and folders of files, which are never a backend
 */
public record StorageRoots(List<Path> roots, Path defaultPool, List<Path> reserved) {
    /** What the name of an image starts with while it is being made. */
    public static final String WORK_PREFIX = ".nvmeof-";

    /** The roots and the reserved files as they are when first needed, for checking many paths. */
    public final class View {
        private final Map<Path, Path> realPaths = new ConcurrentHashMap<>();
        private final Set<Object> keys = new HashSet<>();

        private View() {}

        /** The reserved files' real paths, and their inodes, which a hard link shares. */
        private synchronized Set<Object> reservedKeys() {
            if (keys.isEmpty()) {
                for (Path file : reserved) {
                    try {
                        keys.add(realPath(file));
                        keys.add(Files.getAttribute(file, "fileKey"));
                    } catch (IOException e) {
                        keys.add(file);
                    }
                }
            }
            return keys;
        }

        /** Returns {@code path} with every link resolved, or refuses it. The file need not exist. */
        Path resolve(Path path) throws IOException {
            Path real = realPath(path);
            if (!isUnderRoot(real) && !realRoot(defaultPool).equals(real.getParent())) {
                throw invalid(
                        "backend.path",
                        quote(path.toString()) + (real.equals(path) ? " is" : " leads") + " outside the storage roots "
                                + roots + "; NVMEOF_STORAGE_ROOTS sets them");
            }
            if (isReserved(real)) {
                throw invalid("backend.path", quote(path.toString()) + " is one of the target's own files");
            }
            return real;
        }

        /** Tries first the roots that the path names, so that a hung root holds up only its own backends. */
        private boolean isUnderRoot(Path real) {
            for (Path root : roots) {
                if (real.startsWith(root) && real.startsWith(realRoot(root))) {
                    return true;
                }
            }
            return roots.stream().anyMatch(root -> real.startsWith(realRoot(root)));
        }

        private Path realRoot(Path root) {
            Path real = realPaths.get(root);
            if (real == null) {
                try {
                    real = realPath(root);
                } catch (IOException e) {
                    real = root;
                }
                realPaths.put(root, real);
            }
            return real;
        }

        public boolean isReserved(Path real) throws IOException {
            // The target replaces its files, and a new drive may have got the inode of one that is gone.
            return isAmongReservedKeys(real) && view().isAmongReservedKeys(real);
        }

        private boolean isAmongReservedKeys(Path real) throws IOException {
            return reservedKeys().contains(real)
                    || reservedKeys().contains(real.getParent())
                    || (Files.exists(real) && reservedKeys().contains(Files.getAttribute(real, "fileKey")));
        }
    }

    public View view() {
        return new View();
    }

    /** Resolves the links in as much of the path as exists. A link that leads nowhere is followed all the same. */
    private static Path realPath(Path path) throws IOException {
        try {
            return path.toRealPath();
        } catch (NoSuchFileException e) {
            Path parent = path.getParent();
            if (parent == null) {
                throw e;
            }
            Path real = realPath(parent).resolve(path.getFileName());
            if (Files.isSymbolicLink(path)) {
                return realPath(path.resolveSibling(Files.readSymbolicLink(path)));
            }
            if (real.endsWith("..")) {
                throw e;
            }
            return real.normalize();
        }
    }
}
