package io.nvmeof.control;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.IoErrors;
import io.nvmeof.config.StateFolder;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;

/** Makes and resizes the files behind namespaces. Every method may hang with the disk. */
final class BackingFiles {
    private BackingFiles() {}

    /** Refuses a place where no file can be made. A missing folder may be a missing mount, so none is made. */
    static void checkCreatable(Path real) {
        Path folder = requireNonNull(real.getParent());
        if (!Files.isDirectory(folder)) {
            throw invalid("backend.path", "the folder " + quote(folder.toString()) + " does not exist");
        }
        if (!Files.isWritable(folder)) {
            throw invalid("backend.path", "the target may not write to the folder " + quote(folder.toString()));
        }
    }

    static void createEmpty(Path real) {
        try {
            Files.createFile(real, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (IOException e) {
            throw notStored(real, IoErrors.reason(e));
        }
    }

    /** Takes a file from one size to another. It is durable only after {@link #sync}. */
    static void resize(Path real, long fromBytes, long toBytes, boolean preallocate) {
        try (NativeFile file = NativeFile.open(real, true, false)) {
            if (preallocate) {
                requireRoom(real, toBytes - fromBytes);
                file.preallocate(fromBytes, toBytes - fromBytes);
            } else {
                file.resize(toBytes);
            }

        } catch (NativeException e) {
            throw notStored(real, e.getMessage());
        } catch (IOException e) {
            throw notStored(real, IoErrors.reason(e));
        }
    }

    /** A fallocate that fails fills the disk first, and other namespaces' writes would fail meanwhile. */
    private static void requireRoom(Path real, long bytes) throws IOException {
        long free = real.toFile().getFreeSpace();
        if (bytes > free) {
            throw new IOException("No space left on device: " + bytes + " bytes are needed, and " + free + " are free");
        }
    }

    static void sync(Path fileOrFolder) {
        try {
            StateFolder.sync(fileOrFolder);
        } catch (IOException e) {
            throw notStored(fileOrFolder, IoErrors.reason(e));
        }
    }

    static void delete(Path real) {
        try {
            Files.deleteIfExists(real);
        } catch (IOException e) {
            throw notStored(real, IoErrors.reason(e));
        }
    }

    private static ConfigException notStored(Path path, @Nullable String reason) {
        return new ConfigException(
                ConfigException.Kind.NOT_STORED, "cannot write " + quote(path.toString()) + ": " + reason);
    }
}
