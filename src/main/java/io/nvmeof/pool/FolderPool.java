package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.Chore.Image;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.pool.image.FileImage;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Inodes;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Images as plain files in a folder. */
record FolderPool(PoolConfig config, Drives drives) implements Pool {
    /** Has the name that the target gave the file. It is absent where the file system has no extended attributes. */
    private static final String MAKER_ATTRIBUTE = "nvmeof.image";

    private interface Work<T> {
        T on(Path real) throws NativeException, IOException;
    }

    private interface Action {
        void on(Path real) throws NativeException, IOException;
    }

    private <T> T with(Image image, Work<T> work) {
        Path path = Path.of(image.name());
        FileOrDevice found = at(path);
        if (Files.isSymbolicLink(path) || (found.exists() && !found.isFile())) {
            throw conflict(image + " is a link, a device or a folder, and a volume is a regular file");
        }
        if (!found.exists()) {
            drives.identities().mounts().changeAbove(path).ifPresent(why -> {
                throw ConfigException.unavailable(why);
            });
        }
        try {
            return work.on(found.real());
        } catch (NativeException | IOException e) {
            throw ConfigException.notStored("cannot use " + image + ": " + IoErrors.reason(e));
        }
    }

    private void act(Image image, Action action) {
        with(image, real -> {
            action.on(real);
            return real;
        });
    }

    private FileOrDevice at(Path path) {
        try {
            return FileOrDevice.at(path, drives.roots().view());
        } catch (ConfigException e) {
            throw invalid("path", e.problem());
        }
    }

    @Override
    public Image stagingFor(Image image) {
        return new Image(Path.of(image.name()).resolveSibling(Pool.workName()).toString(), null);
    }

    @Override
    public Optional<Space> space() {
        Path folder = config.place();
        if (isDefaultAndUnused()) {
            folder = requireNonNull(folder.getParent());
        } else {
            at(folder.resolve(Pool.workName()));
            if (!Files.isDirectory(folder)) {
                throw invalid("path", "the folder " + quote(folder.toString()) + " does not exist");
            }
        }
        return Optional.of(
                new Space(folder.toFile().getTotalSpace(), folder.toFile().getUsableSpace()));
    }

    private boolean isDefaultAndUnused() {
        return config.name().equals(PoolConfig.DEFAULT) && Files.notExists(config.place(), LinkOption.NOFOLLOW_LINKS);
    }

    @Override
    public Optional<Facts> find(Image image) {
        return with(
                image,
                real -> Files.notExists(real)
                        ? Optional.empty()
                        : Optional.of(new Facts(idOf(real), Files.size(real))));
    }

    private static String idOf(Path real) throws NativeException {
        Inodes.Facts inode = Inodes.of(real);
        return inode.number() + "-" + inode.birthNanos();
    }

    @Override
    public long allocatedBytes(Image image) {
        return with(image, real -> Inodes.of(real).allocatedBytes());
    }

    /** What {@link Guarding} knows the file by. */
    Object keyOf(Image image) {
        return with(image, real -> FileOrDevice.atReal(real).key());
    }

    @Override
    public void requireUnused(Image image) {
        act(image, real -> {
            if (Files.exists(real)) {
                // NFS grants an exclusive lock to a writer only.
                try (NativeFile file = NativeFile.open(real, Files.isWritable(real), false)) {
                    lock(file, image);
                }
            }
        });
    }

    private static void lock(NativeFile file, Image image) throws NativeException {
        try {
            file.tryLock(true);
        } catch (NativeException e) {
            if (e.errno() == Errno.EAGAIN) {
                throw new ConfigException(
                        ConfigException.Kind.IN_USE, image + " is in use by a namespace, or by another process");
            }
            throw e;
        }
    }

    @Override
    public FileImage read(Image image) {
        return with(image, real -> {
            if (Files.notExists(real)) {
                throw conflict(image + " is missing");
            }
            return new FileImage(NativeFile.open(real, false, false), real, false);
        });
    }

    @Override
    public FileImage create(Image staged, long bytes, boolean preallocate) {
        return with(staged, real -> {
            if (isDefaultAndUnused()) {
                Files.createDirectories(config.place());
                StateFolder.sync(requireNonNull(config.place().getParent()));
            }
            drives.identities().mounts().acceptFirstMounts(real);
            FileImage.requireRoom(requireNonNull(real.getParent()), 0);
            return sized(NativeFile.create(real), real, bytes, preallocate);
        });
    }

    /** Makes a blank image beside another, which is gone once it is closed. */
    FileImage createUnnamed(Image beside, long bytes) {
        return with(
                beside, real -> sized(NativeFile.createUnnamed(requireNonNull(real.getParent())), real, bytes, false));
    }

    private static FileImage sized(NativeFile file, Path real, long bytes, boolean preallocate) throws NativeException {
        try {
            reserve(file, real, bytes, preallocate);
            file.resize(bytes);
        } catch (NativeException | RuntimeException e) {
            file.close();
            throw e;
        }
        return new FileImage(file, real, preallocate);
    }

    private static void reserve(NativeFile file, Path real, long bytes, boolean preallocate) throws NativeException {
        long present = file.sizeBytes();
        if (!file.canReach(bytes)) {
            throw invalid("size", "is more than a file can have in the pool's file system");
        } else if (preallocate && Inodes.isOnZfs(real)) {
            throw invalid("preallocate", "reserves nothing on ZFS; leave it out, and give the dataset a reservation");
        } else if (preallocate && bytes > present) {
            FileImage.requireRoom(real, bytes - present);
            file.reserve(present, bytes - present);
        }
    }

    @Override
    public void publish(Image staged, Image image) {
        act(image, real -> {
            if (Files.exists(real)) {
                throw conflict(image + " has appeared meanwhile, and is left as it is");
            }
            Files.move(signed(staged, real), real);
            StateFolder.sync(requireNonNull(real.getParent()));
            drives.identities().mounts().meetAround(Path.of(image.name()), FileOrDevice.atReal(real), false);
        });
    }

    /** Returns the file. */
    private Path signed(Image staged, Path name) throws IOException {
        Path real = at(Path.of(staged.name())).real();
        if (keepsAttributes(real)) {
            Files.setAttribute(real, "user:" + MAKER_ATTRIBUTE, signature(name));
            StateFolder.sync(real);
        }
        return real;
    }

    private static boolean keepsAttributes(Path real) throws IOException {
        return Files.getFileStore(real).supportsFileAttributeView("user");
    }

    private static byte[] signature(Path real) {
        return real.getFileName().toString().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public boolean isOwn(Image image) {
        return with(
                image,
                real -> Files.notExists(real)
                        || !keepsAttributes(real)
                        || (Files.readAttributes(real, "user:*").get(MAKER_ATTRIBUTE) instanceof byte[] name
                                && Arrays.equals(name, signature(real))));
    }

    @Override
    public List<String> bindingSnapshots(Image image) {
        return List.of();
    }

    @Override
    public void remove(Image image, @Nullable String id) {
        act(image, real -> {
            if (Files.exists(real) && (id == null || id.equals(idOf(real)))) {
                requireUnused(image);
                Files.delete(real);
                StateFolder.sync(requireNonNull(real.getParent()));
            }
        });
    }

    @Override
    public void prepareGrowth(Image image, long bytes, boolean preallocate) {
        act(image, real -> {
            try (NativeFile file = NativeFile.open(real, true, false)) {
                reserve(file, real, bytes, preallocate);
            }
        });
    }

    @Override
    public void grow(Image image, long bytes) {
        act(image, real -> {
            if (Files.exists(real) && Files.size(real) < bytes) {
                try (NativeFile file = NativeFile.open(real, true, false)) {
                    file.resize(bytes);
                }
                StateFolder.sync(real);
            }
        });
    }

    @Override
    public void beginReplacement(Image image, Image source, String sourceId) {
        act(image, real -> Files.move(signed(source, real), real, StandardCopyOption.ATOMIC_MOVE));
    }

    @Override
    public boolean finishReplacement(Image image, Image source, String sourceId) {
        return find(source).isEmpty()
                && with(image, real -> {
                    StateFolder.sync(requireNonNull(real.getParent()));
                    return Files.exists(real) && idOf(real).equals(sourceId);
                });
    }
}
