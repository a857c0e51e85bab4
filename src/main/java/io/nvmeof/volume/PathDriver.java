package io.nvmeof.volume;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.StoreTraits;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.StorageRoots;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Opens backends, and makes sure that each can hold its namespace. */
public final class PathDriver {
    private final Storage storage;
    private final StorageRoots roots;
    private final DiskWork disks;
    private final Identities identities;

    /** Devices that are open for reading. The kernel lets one descriptor claim a device, so its readers share that. */
    private final Map<Object, AtomicReference<@Nullable Lease>> readDevices = new ConcurrentHashMap<>();

    /** By {@link FileOrDevice#identity()}: the end of each store that no namespace has any more, and that may still be writing. */
    private final Map<Object, CompletableFuture<Void>> closings = new ConcurrentHashMap<>();

    public PathDriver(Storage storage, StorageRoots roots, DiskWork disks, Identities identities) {
        this.storage = storage;
        this.roots = roots;
        this.disks = disks;
        this.identities = identities;
    }

    public Identities identities() {
        return identities;
    }

    public StorageRoots roots() {
        return roots;
    }

    public DiskWork disks() {
        return disks;
    }

    public Executor workersFor(BackendConfig backend) {
        return disks.workersFor(backend.type().hasPath() ? backend.location() : Path.of(""));
    }

    /** Opens a memory or null backend, which cannot hang. */
    public static Lease openVolatile(BackendConfig backend) {
        long size = requireNonNull(backend.size());
        try {
            return new Lease(
                    switch (backend.type()) {
                        case MEMORY -> Storage.openMemory(size);
                        case NULL -> Storage.openNull(size);
                        case FILE, DEVICE ->
                            throw new IllegalArgumentException(
                                    "a " + backend.type().label() + " has a path");
                    });
        } catch (NativeException e) {
            throw conflict("cannot map " + size + " bytes of memory: " + e.getMessage());
        }
    }

    /** A shared backend has no lock that would keep a new store's write from overtaking the old store's last. */
    public void refuseUntil(CompletableFuture<Void> closed, Object identity) {
        closings.put(identity, closed);
        var _ = closed.whenComplete((_, _) -> closings.remove(identity, closed));
    }

    /** Opens a file or a device that exists. May hang with the disk. */
    public Lease open(NamespaceConfig namespace, FileOrDevice site) {
        Lease lease = openByName(namespace, site);
        if (site.isDisplacedAt(site.real())) {
            lease.release();
            throw conflict(quote(site.real().toString()) + " was replaced as it was being opened");
        }
        return lease;
    }

    private Lease openByName(NamespaceConfig namespace, FileOrDevice site) {
        site.require(namespace.backend());
        Storage.Access access = accessOf(namespace);
        String path = quote(namespace.backend().location().toString());
        CompletableFuture<Void> closing = closings.get(site.identity());
        if (closing != null && !closing.isDone()) {
            throw conflict(path + " is in use: its disk has not answered the commands of the namespace that had it");
        }
        try {
            if (site.kind() == FileOrDevice.Kind.FILE) {
                return new Lease(storage.openFile(site.real(), access, requireNonNull(namespace.blockSize())));
            }
            return access == Storage.Access.READ_ONLY
                    ? openSharedDevice(site)
                    : new Lease(storage.openDevice(site.real(), access));
        } catch (NativeException e) {
            if (e.errno() == Errno.EBUSY) {
                throw conflict(path + " is in use: " + Holders.of(site.real()));
            }
            throw invalid(
                    "backend.path",
                    "cannot open " + path + ": " + e.getMessage()
                            + (e.errno() == Errno.EROFS ? "; set readOnly to serve it as it is" : ""));
        }
    }

    private static Storage.Access accessOf(NamespaceConfig namespace) {
        if (namespace.shared()) {
            return namespace.readOnly() ? Storage.Access.SHARED_READ_ONLY : Storage.Access.SHARED;
        }
        return namespace.readOnly() ? Storage.Access.READ_ONLY : Storage.Access.EXCLUSIVE;
    }

    private Lease openSharedDevice(FileOrDevice site) throws NativeException {
        var slot = readDevices.computeIfAbsent(site.identity(), _ -> new AtomicReference<@Nullable Lease>());
        synchronized (slot) {
            Lease lease = slot.get();
            if (lease == null || lease.store().loss().isPresent() || !lease.share()) {
                lease = new Lease(storage.openDevice(site.real(), Storage.Access.READ_ONLY));
                slot.set(lease);
            }
            return lease;
        }
    }

    /** Has a store take on the size that its file or device has now, or {@code bytes} if that is more. */
    public static void followSize(BlockStore store, long bytes) {
        try {
            store.grow(bytes);
        } catch (NativeException e) {
            throw new ConfigException(
                    ConfigException.Kind.NOT_STORED, "cannot follow the backend's size: " + e.getMessage());
        }
    }

    /** Returns the namespace with what only the store can say: its size, a device's identity, and the block size. */
    public static NamespaceConfig learn(NamespaceConfig namespace, StoreTraits traits, long sizeBytes) {
        BackendConfig backend = namespace.backend();
        String diskId =
                backend.diskId() != null ? backend.diskId() : traits.identity().orElse(null);
        int blockSize = namespace.blockSize() != null
                ? namespace.blockSize()
                : Math.clamp(
                        traits.logicalBlockBytes(), NamespaceConfig.MIN_BLOCK_SIZE, NamespaceConfig.MAX_BLOCK_SIZE);
        return namespace.withStorage(backend.asSeen(diskId, sizeBytes), blockSize);
    }

    /** Refuses a file or device that cannot hold the namespace's blocks. */
    public static void verify(NamespaceConfig namespace, StoreTraits traits, long sizeBytes) {
        BackendConfig backend = namespace.backend();
        String path = quote(backend.location().toString());
        int blockSize = requireNonNull(namespace.blockSize());
        if (blockSize < traits.logicalBlockBytes()) {
            throw invalid(
                    "blockSize",
                    blockSize + " is less than the " + traits.logicalBlockBytes() + " that " + path + " needs");
        }
        if (sizeBytes < backend.knownBytes()) {
            throw shrunk(backend, sizeBytes, backend.knownBytes());
        }
        if (sizeBytes < blockSize) {
            throw invalid("backend.size", path + " has " + sizeBytes + " bytes, which is less than one block");
        }
    }

    /** Says so if a file is larger than its stated size. */
    public static Optional<String> surplus(BackendConfig backend, long presentBytes) {
        return Optional.ofNullable(backend.size())
                .filter(size -> backend.type().hasPath() && presentBytes > size)
                .map(size -> "backend.size is " + size + ", but the file has " + presentBytes
                        + " bytes, and all of it is served");
    }

    public static ConfigException shrunk(BackendConfig backend, long presentBytes, long knownBytes) {
        return conflict(quote(backend.location().toString()) + " has shrunk or been replaced: it has " + presentBytes
                + " bytes, not " + knownBytes);
    }
}
