package io.nvmeof.storage;

import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a file or device no longer holds what was written to it. That is never forgotten: a file that is
 * extended again has zeros where the data was, and a device that returns has lost its cache.
 */
final class LossWatch {
    private final NativeFile file;
    private final boolean device;
    /** Some file systems give every file a link count of zero. */
    private final boolean hadName;

    private volatile @Nullable String loss;

    LossWatch(NativeFile file, boolean device) {
        this.file = file;
        this.device = device;
        hadName = !device && !file.isUnlinked();
    }

    @Nullable
    String loss() {
        return loss;
    }

    /** Looks at the backend, which may block. */
    void inspect(long knownBytes) {
        if (loss != null) {
            return;
        }
        try {
            long present = file.sizeBytes();
            if (device && present == 0 && knownBytes > 0) {
                loss = "the device has vanished";
            } else if (present < knownBytes) {
                loss = "the " + (device ? "device" : "file") + " has shrunk from " + knownBytes + " to " + present
                        + " bytes";
            } else if (hadName && file.isUnlinked()) {
                loss = "the file was deleted or replaced";
            }
        } catch (NativeException unknown) {
            // A file system that cannot answer now has not shown that it lost anything.
        }
    }
}
