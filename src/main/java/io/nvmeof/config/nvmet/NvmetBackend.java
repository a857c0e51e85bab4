package io.nvmeof.config.nvmet;

import io.nvmeof.config.NamespaceKey;
import java.nio.file.Path;

/** What lies at a namespace's path. nvmetcli saves neither that nor the block size that follows from it. */
public sealed interface NvmetBackend {
    /** Looks at this machine for the importer. */
    interface Probe {
        NvmetBackend at(Path path);

        /** Whether the kernel's target is serving this path now, as this namespace, with {@code buffered_io}. */
        boolean isServedBuffered(NamespaceKey key, Path path);

        /** Whether the kernel's target asks this host for a key now. */
        boolean hasKey(String hostNqn);
    }

    boolean exists();

    record Device(boolean exists, boolean zoned) implements NvmetBackend {}

    /** @param inodeBlockBytes of the file, or of the files beside it if it is missing */
    record File(boolean exists, int inodeBlockBytes) implements NvmetBackend {}

    /** @param reason why nothing tells the block size of its inode */
    record UnknownFile(boolean exists, String reason) implements NvmetBackend {}
}
