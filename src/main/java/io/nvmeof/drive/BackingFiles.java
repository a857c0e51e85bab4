package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Inodes;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes, grows and deletes the files behind namespaces. Every method may hang with the disk. */
final class BackingFiles {
    private static final int PERMISSION_BITS = 0xfff;
    private static final int STICKY = 0x200;
    private static final int OWNER_ONLY = 0x180;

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

    /** The file is sticky until {@link #finish}, so that one which a crash leaves behind is known as the target's own. */
    static FileOrDevice createEmpty(Path real) {
        try {
            NativeFile.createSticky(real).close();
            return FileOrDevice.atReal(real);
        } catch (NativeException | IOException e) {
            throw notStored(real, e);
        }
    }

    static boolean isUnfinished(FileOrDevice found) {
        try {
            return found.isFile()
                    && ((int) Files.getAttribute(found.real(), "unix:mode") & PERMISSION_BITS) == (STICKY | OWNER_ONLY)
                    && Files.getAttribute(found.real(), "unix:uid")
                            .equals(Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
        } catch (IOException e) {
            return false;
        }
    }

    /** Once the namespace is stored. */
    static void finish(FileOrDevice found) {
        try (NativeFile file = found.open(false)) {
            if (isUnfinished(found)) {
                Files.setAttribute(file.path(), "unix:mode", OWNER_ONLY);
            }
        } catch (NativeException | IOException harmless) {
            // The bit then goes on saying what is true: that the target made the file.
        }
    }

    /**
     * Makes a file at least this long, and never shorter. It is durable only after {@link #sync}.
     *
     * @param alone whether the caller has it locked against everyone else
     */
    static void grow(FileOrDevice found, long bytes, boolean preallocate, boolean alone) {
        try (NativeFile file = found.open(true)) {
            long present = file.sizeBytes();
            if (present >= bytes) {
                return;
            }
            if (preallocate) {
                requireRoom(found.real(), bytes - present);
                file.preallocate(present, bytes - present);
            } else if (alone) {
                file.resize(bytes);
            } else {
                // Setting the size would cut off what another target has added since we looked.
                file.preallocate(bytes - 1, 1);
            }
        } catch (NativeException e) {
            if (e.errno() == Errno.EOPNOTSUPP && !preallocate) {
                throw ConfigException.conflict("on this file system the target cannot safely grow "
                        + quote(found.real().toString())
                        + " while others may have it open; grow it with truncate, and the namespace follows");
            }
            throw notStored(found.real(), e);
        } catch (IOException e) {
            throw notStored(found.real(), e);
        }
    }

    /** Takes back a growth. */
    static void cutBack(FileOrDevice found) {
        try (NativeFile file = found.open(true)) {
            file.resize(Math.min(found.sizeBytes(), file.sizeBytes()));
        } catch (NativeException e) {
            throw notStored(found.real(), e);
        }
        sync(found.real());
    }

    /** A fallocate that fails fills the disk first, and other namespaces' writes would fail meanwhile. */
    private static void requireRoom(Path real, long bytes) throws IOException, NativeException {
        if (Inodes.isOnZfs(real)) {
            throw invalid(
                    "backend.preallocate",
                    "reserves nothing on ZFS; leave it out, and give the dataset a reservation or use a zvol");
        }
        long free = real.toFile().getUsableSpace();
        if (bytes > free) {
            throw new IOException("No space left on device: " + bytes + " bytes are needed, and " + free + " are free");
        }
    }

    static void sync(Path fileOrFolder) {
        try {
            StateFolder.sync(fileOrFolder);
        } catch (IOException e) {
            throw notStored(fileOrFolder, e);
        }
    }

    static void delete(FileOrDevice found) {
        if (found.isDisplacedAt(found.real())) {
            throw ConfigException.conflict(quote(found.real().toString()) + " was replaced just now, and is kept");
        }
        try {
            Files.deleteIfExists(found.real());
        } catch (IOException e) {
            throw notStored(found.real(), e);
        }
    }

    private static ConfigException notStored(Path path, Exception cause) {
        return ConfigException.notStored("cannot write " + quote(path.toString()) + ": " + IoErrors.reason(cause));
    }
}
