package io.nvmeof.control;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.nvmet.NvmetBackend;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.storage.BlockDevices;
import io.nvmeof.storage.Mount;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Tells the importer what a saved file leaves out: what nvmet finds at a path, and which hosts it asks for a key. */
public final class NvmetProbe implements NvmetBackend.Probe {
    /**
     * nvmet takes a file's block size from its inode's {@code i_blkbits}, which no system call returns. On these file
     * systems statfs gives the same. On FAT it gives the cluster, and on ZFS the record, where the inode has 512 bytes.
     */
    private static final Set<String> STATFS_TELLS = Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "tmpfs");

    private static final Path KERNEL_SUBSYSTEMS = Path.of("/sys/kernel/config/nvmet/subsystems");
    private static final Path KERNEL_HOSTS = KERNEL_SUBSYSTEMS.resolveSibling("hosts");

    private final Drives drives;

    /** A change may be drafted again under the lock, where no disk may be asked. So each import has a probe of its own. */
    private final Map<Path, NvmetBackend> seen = new HashMap<>();

    public NvmetProbe(Drives drives) {
        this.drives = drives;
    }

    @Override
    public NvmetBackend at(Path path) {
        return seen.computeIfAbsent(path, _ -> drives.work().call(path, () -> look(path)));
    }

    private NvmetBackend look(Path path) {
        FileOrDevice found = FileOrDevice.at(path, drives.roots().view());
        try {
            return switch (found.kind()) {
                case DEVICE -> new NvmetBackend.Device(true, isZoned(found.real()));
                case FILE -> fileOnMountOf(found.real(), true);
                case MISSING -> missing(found.real());
                case OTHER ->
                    throw invalid("backend.path", quote(path.toString()) + " is not a file or a block device");
            };
        } catch (IOException | NativeException e) {
            throw invalid("backend.path", "cannot examine " + quote(path.toString()) + ": " + IoErrors.reason(e));
        }
    }

    private static boolean isZoned(Path device) throws IOException {
        Path model = BlockDevices.sysfsFolder(device).resolve("queue/zoned");
        return Files.exists(model) && !Files.readString(model).strip().equals("none");
    }

    private static NvmetBackend missing(Path real) throws IOException, NativeException {
        if (real.startsWith("/dev") && !real.startsWith("/dev/shm")) {
            return new NvmetBackend.Device(false, false);
        }
        Path folder = requireNonNull(real.getParent());
        return Files.isDirectory(folder) && hasEntries(folder)
                ? fileOnMountOf(folder, false)
                : new NvmetBackend.UnknownFile(false, "it is missing, and its folder may lack a mount");
    }

    private static boolean hasEntries(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.findAny().isPresent();
        }
    }

    private static NvmetBackend fileOnMountOf(Path real, boolean exists) throws IOException, NativeException {
        try (NativeFile file = NativeFile.open(real, false, false)) {
            String type = Mount.ofOpenFile(file.fd()).map(Mount::type).orElse("unknown");
            return STATFS_TELLS.contains(type)
                    ? new NvmetBackend.File(
                            exists, Math.toIntExact(Files.getFileStore(real).getBlockSize()))
                    : new NvmetBackend.UnknownFile(
                            exists, "a file system of type " + quote(type) + " does not tell it");
        }
    }

    @Override
    public boolean isServedBuffered(NamespaceKey key, Path path) {
        if (key.nqn().contains("/")) {
            return false;
        }
        try {
            Path namespace = KERNEL_SUBSYSTEMS.resolve(key.nqn(), "namespaces", Integer.toString(key.nsid()));
            return attribute(namespace, "buffered_io").equals("1")
                    && Path.of(attribute(namespace, "device_path")).normalize().equals(path);
        } catch (IOException | InvalidPathException notServed) {
            return false;
        }
    }

    @Override
    public boolean hasKey(String hostNqn) {
        try {
            return !hostNqn.contains("/")
                    && !attribute(KERNEL_HOSTS.resolve(hostNqn), "dhchap_key").isEmpty();
        } catch (IOException | InvalidPathException notKnown) {
            return false;
        }
    }

    private static String attribute(Path folder, String name) throws IOException {
        return Files.readString(folder.resolve(name)).strip();
    }
}
