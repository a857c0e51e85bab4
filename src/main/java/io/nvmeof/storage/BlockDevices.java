package io.nvmeof.storage;

import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads what sysfs says of a block device. */
public final class BlockDevices {
    private static final Path BY_NUMBER = Path.of("/sys/dev/block");
    private static final List<String> IDENTITY_FILES = List.of("dm/uuid", "md/uuid", "wwid", "device/wwid");

    private BlockDevices() {}

    /** Takes apart a device number of {@code stat}, for a device that cannot be opened to ask it. */
    public static String format(String majorAndMinor, long number) {
        return majorAndMinor.formatted((number >>> 8) & 0xfff, (number & 0xff) | ((number >>> 12) & 0xfff00));
    }

    /** The folder of a block device in sysfs. That of a partition lies in its disk's. */
    public static Path sysfsFolder(Path device) throws IOException {
        return BY_NUMBER
                .resolve(format("%d:%d", (long) Files.getAttribute(device, "unix:rdev")))
                .toRealPath();
    }

    /** @param deviceNumber {@code major:minor} */
    static StoreTraits traits(String deviceNumber) throws NativeException {
        Path entry = BY_NUMBER.resolve(deviceNumber);
        Optional<String> partition = read(entry.resolve("partition"));
        Path disk = diskOf(entry);
        int logicalBlockBytes = queueLimit(disk, "logical_block_size");
        if (logicalBlockBytes == 0) {
            throw new NativeException("sysfs has no entry for block device " + deviceNumber, Errno.ENODEV);
        }
        Optional<String> identity = IDENTITY_FILES.stream()
                .flatMap(name -> read(disk.resolve(name)).stream())
                .findFirst()
                .map(name -> name + partition.map(number -> "-part" + number).orElse(""));
        // The blocks of a misaligned partition or mapping straddle the physical ones.
        boolean aligned = read(entry.resolve("alignment_offset")).orElse("0").equals("0");
        return new StoreTraits(
                logicalBlockBytes,
                aligned ? queueLimit(disk, "physical_block_size") : logicalBlockBytes,
                queueLimit(disk, "minimum_io_size"),
                queueLimit(disk, "optimal_io_size"),
                queueLimit(disk, "discard_granularity"),
                false,
                identity);
    }

    /**
     * The longest transfer that the block layer need not split, even if no two of its pages are neighbours. It is a power
     * of two, so that pieces keep to a disk's stripes.
     */
    static int wholeTransferBytes(String deviceNumber) {
        Path disk = diskOf(BY_NUMBER.resolve(deviceNumber));
        long bytes = Math.min(
                (long) queueLimit(disk, "max_sectors_kb") << 10,
                (long) queueLimit(disk, "max_segments") * Memory.PAGE_BYTES);
        return bytes < Memory.PAGE_BYTES
                ? Integer.MAX_VALUE
                : Integer.highestOneBit(Math.clamp(bytes, 0, Integer.MAX_VALUE));
    }

    private static Path diskOf(Path entry) {
        return Files.exists(entry.resolve("partition")) ? entry.resolve("..") : entry;
    }

    private static int queueLimit(Path disk, String name) {
        return read(disk.resolve("queue").resolve(name))
                .map(text -> Math.clamp(Long.parseLong(text), 0, Integer.MAX_VALUE))
                .orElse(0);
    }

    private static Optional<String> read(Path attribute) {
        try {
            return Optional.of(Files.readString(attribute, StandardCharsets.ISO_8859_1)
                            .strip())
                    .filter(text -> !text.isEmpty());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
