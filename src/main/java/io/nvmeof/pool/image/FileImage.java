package io.nvmeof.pool.image;

import static io.nvmeof.config.field.ConfigException.notStored;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An image that is a file. It goes past the page cache, which could keep what a host's direct write has replaced. */
public final class FileImage implements ImageReader, ImageWriter {
    private static final long MOST_RESERVED_BYTES = 1L << 30;
    private static final int RESERVED_PART = 50;

    private final NativeFile file;
    private final Path path;
    private final long sizeBytes;
    private final boolean preallocated;

    /** Takes the file over, also if it fails. */
    public FileImage(NativeFile file, Path path, boolean preallocated) throws NativeException {
        this.file = file;
        this.path = path;
        this.preallocated = preallocated;
        try {
            int alignment = file.facts().directAlignmentBytes();
            file.prepareForTransfers(alignment > 0 && alignment <= Memory.PAGE_BYTES);
            sizeBytes = file.sizeBytes();
        } catch (NativeException e) {
            file.close();
            throw e;
        }
    }

    /** The target's own work leaves part of a file system free, or hosts' writes to other volumes would fail. */
    public static void requireRoom(Path fileOrFolder, long bytes) {
        long free = fileOrFolder.toFile().getUsableSpace();
        long reserved = Math.min(MOST_RESERVED_BYTES, fileOrFolder.toFile().getTotalSpace() / RESERVED_PART);
        if (free - reserved < bytes) {
            throw notStored(
                    "the pool is full: it has %d bytes free, keeps %d of them for hosts' writes, and would need %d"
                            .formatted(free, reserved, bytes));
        }
    }

    @Override
    public long sizeBytes() {
        return sizeBytes;
    }

    @Override
    public @Nullable Extent nextExtent(long offset) {
        long data = file.nextData(offset);
        if (data == -Errno.ENXIO || data >= sizeBytes) {
            return null;
        }
        long start = check("read", data) - data % Memory.PAGE_BYTES;
        long end = Memory.roundUpToPage(Math.max(data + 1, check("read", file.nextHole(data))));
        return new Extent(start, Math.min(end, sizeBytes) - start);
    }

    @Override
    public void read(long offset, long address, int bytes) {
        int padded = (int) Memory.roundUpToPage(bytes);
        for (int done = 0; done < bytes; ) {
            done += transferred("read", file.read(offset + done, address + done, padded - done));
        }
    }

    @Override
    public void write(long offset, long address, int bytes) {
        int padded = (int) Memory.roundUpToPage(bytes);
        if (!preallocated) {
            requireRoom(file.path(), padded);
        }
        Memory.zero(address + bytes, padded - bytes);
        for (int done = 0; done < padded; ) {
            done += transferred("write", file.write(offset + done, address + done, padded - done, false));
        }
    }

    /** Shared blocks would take the place of the reserved ones. */
    @Override
    public boolean share(ImageReader source, long offset, long bytes) {
        return !preallocated && source instanceof FileImage other && file.cloneFrom(other.file, offset, bytes) == 0;
    }

    @Override
    public void sync() {
        try {
            // The last write may have padded it to a whole page.
            if (file.sizeBytes() > sizeBytes) {
                file.resize(sizeBytes);
            }
            StateFolder.sync(file.path());
        } catch (NativeException | IOException e) {
            throw failure("write", IoErrors.reason(e));
        }
    }

    private int transferred(String verb, int result) {
        if (result == 0) {
            throw failure(verb, "it has shrunk");
        }
        return (int) check(verb, result);
    }

    private long check(String verb, long result) {
        if (result < 0) {
            throw failure(verb, Errno.describe((int) -result));
        }
        return result;
    }

    private ConfigException failure(String verb, String reason) {
        return notStored("cannot " + verb + " " + quote(path.toString()) + ": " + reason);
    }

    @Override
    public void close() {
        file.close();
    }
}
