package io.nvmeof.storage;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Inodes;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * What tells one file or device from another. It takes no lock and no claim, so it can look at a backend that is being
 * served. Every method may hang with the disk.
 */
public final class Marks implements AutoCloseable {
    private static final String TAG_ATTRIBUTE = "user:nvmeof.disk";
    private static final int SAMPLES = 8;
    private static final int SAMPLE_BYTES = 4096;
    private static final byte[] BLANK = new byte[SAMPLE_BYTES];

    private final NativeFile file;
    private final NativeFile.Facts facts;

    private Marks(NativeFile file) throws NativeException {
        this.file = file;
        facts = file.facts();
        // A device's page cache may be older than what was written past it.
        file.prepareForTransfers(facts.blockDevice());
    }

    /** Takes the file over, also if it fails. */
    public static Marks of(NativeFile file) throws NativeException {
        try {
            return new Marks(file);
        } catch (NativeException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    public Inodes.Facts inode() throws NativeException {
        return Inodes.of(file.path());
    }

    public long sizeBytes() throws NativeException {
        return file.sizeBytes();
    }

    /** When a file was last written to; 0 for a device, and where that cannot be told. */
    public long modifiedMillis() {
        return facts.regular() ? file.path().toFile().lastModified() : 0;
    }

    /** A block device's WWID or device-mapper UUID, where it has one. */
    public Optional<String> deviceId() throws NativeException {
        return facts.blockDevice() ? BlockDevices.traits(facts.deviceNumber()).identity() : Optional.empty();
    }

    /** Empty too for a device, and on a file system with no extended attributes. */
    public Optional<String> tag() {
        try {
            return Optional.of(new String((byte[]) Files.getAttribute(file.path(), TAG_ATTRIBUTE), US_ASCII));
        } catch (IOException | IllegalArgumentException none) {
            return Optional.empty();
        }
    }

    /** Returns whether the file has it, durably. */
    public boolean setTag(String tag) {
        try {
            Files.setAttribute(file.path(), TAG_ATTRIBUTE, tag.getBytes(US_ASCII));
            try (FileChannel channel = FileChannel.open(file.path())) {
                channel.force(true);
            }
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    /** The checksums of a few blocks that are not blank, from all over the disk, by offset. */
    public SortedMap<Long, Integer> sample() throws NativeException {
        SortedMap<Long, Integer> samples = new TreeMap<>();
        long stride = sizeBytes() / SAMPLES;
        for (int i = 0; i < SAMPLES; i++) {
            long data = facts.regular() ? file.nextData(i * stride) : i * stride;
            if (data >= 0) {
                long offset = data - data % SAMPLE_BYTES;
                checksumAt(offset).ifPresent(checksum -> samples.put(offset, checksum));
            }
        }
        return samples;
    }

    /** Empty for a blank block, and past the end. */
    public OptionalInt checksumAt(long offset) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment block = arena.allocate(SAMPLE_BYTES, SAMPLE_BYTES);
            int result = file.read(offset, block.address(), SAMPLE_BYTES);
            if (result < 0) {
                throw Errno.failure("read", -result);
            }
            byte[] bytes = block.toArray(JAVA_BYTE);
            CRC32C checksum = new CRC32C();
            checksum.update(bytes);
            return Arrays.equals(bytes, BLANK) ? OptionalInt.empty() : OptionalInt.of((int) checksum.getValue());
        }
    }

    @Override
    public void close() {
        file.close();
    }
}
