package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.IoErrors;
import io.nvmeof.config.NvmetImport;
import io.nvmeof.config.StorageRoots;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;

/** Tells the importer what nvmet would have found at a path. */
@Singleton
public final class NvmetProbe implements NvmetImport.Probe {
    private final StorageRoots roots;
    private final DiskWork disks;

    NvmetProbe(Backends backends) {
        roots = backends.roots();
        disks = backends.disks();
    }

    @Override
    public OptionalInt fileSystemBlockSize(Path path) {
        return disks.call(path, () -> {
            Site site = Site.at(path, roots.view());
            boolean inDev = path.startsWith("/dev") && !path.startsWith("/dev/shm");
            if (site.kind() == Site.Kind.DEVICE || (!site.exists() && inDev)) {
                return OptionalInt.empty();
            }
            Path existing = site.real();
            while (!Files.exists(existing)) {
                existing = requireNonNull(existing.getParent());
            }
            try {
                return OptionalInt.of(
                        Math.toIntExact(Files.getFileStore(existing).getBlockSize()));
            } catch (IOException e) {
                throw ConfigException.invalid(
                        "backend.path", "cannot find the file system's block size: " + IoErrors.reason(e));
            }
        });
    }
}
