package io.nvmeof.pool.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nvmeof.pool.image.Extent;
import io.nvmeof.pool.image.ImageReader;
import io.nvmeof.pool.image.ImageWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An image as a tar archive in GNU's sparse format 1.0, which tar extracts to the plain image. After the {@link #head} come
 * the extents' data and the {@link #tail}. The same extents always give the same bytes, so a transfer can be resumed.
 */
record SparseTar(long imageBytes, List<Extent> extents) {
    static final int BLOCK_BYTES = 512;

    /** The blocks before the list of extents. */
    static final int HEADERS_BYTES = 3 * BLOCK_BYTES;

    static final int MOST_EXTENTS = 1 << 16;
    static final String FIRST_NAME = "PaxHeaders/nvmeof-backup-1";
    private static final String IMAGE_NAME = "disk.img";
    private static final String CHECKSUM_NAME = "archive.crc32c";

    /** Takes in the holes that are too short to be worth an entry, and longer ones if there are too many. */
    static SparseTar of(ImageReader image) {
        List<Extent> extents = new ArrayList<>();
        long leastHole = ImageWriter.LEAST_HOLE_BYTES;
        for (Extent next = image.nextExtent(0);
                next != null;
                next = after(image, extents.getLast().end())) {
            append(extents, next, leastHole);
            while (extents.size() > MOST_EXTENTS) {
                leastHole *= 2;
                List<Extent> finer = extents;
                extents = new ArrayList<>();
                for (Extent extent : finer) {
                    append(extents, extent, leastHole);
                }
            }
        }
        return new SparseTar(image.sizeBytes(), extents);
    }

    private static @Nullable Extent after(ImageReader image, long offset) {
        return offset < image.sizeBytes() ? image.nextExtent(offset) : null;
    }

    private static void append(List<Extent> extents, Extent next, long leastHole) {
        if (!extents.isEmpty() && next.offset() - extents.getLast().end() < leastHole) {
            long start = extents.removeLast().offset();
            extents.add(new Extent(start, next.end() - start));
        } else {
            extents.add(next);
        }
    }

    long dataBytes() {
        return extents.stream().mapToLong(Extent::bytes).sum();
    }

    /** The list ends with an empty extent at the image's end, as tar's own do. */
    byte[] head() {
        StringBuilder list = new StringBuilder().append(extents.size() + 1).append('\n');
        extents.forEach(extent ->
                list.append(extent.offset()).append('\n').append(extent.bytes()).append('\n'));
        byte[] map = padded(list.append(imageBytes).append("\n0\n").toString());
        String records = Stream.of("major=1", "minor=0", "name=" + IMAGE_NAME, "realsize=" + imageBytes)
                .map(field -> paxRecord("GNU.sparse." + field))
                .collect(Collectors.joining());
        return ByteBuffer.allocate(HEADERS_BYTES + map.length)
                .put(header(FIRST_NAME, 'x', records.length()))
                .put(padded(records))
                .put(header("GNUSparseFile.0/" + IMAGE_NAME, '0', map.length + dataBytes()))
                .put(map)
                .array();
    }

    /** @param checksum the CRC-32C of the head and the data */
    byte[] tail(long checksum) {
        String text = HexFormat.of().toHexDigits((int) checksum) + "\n";
        int padding = (int) Math.floorMod(-dataBytes(), BLOCK_BYTES);
        return ByteBuffer.allocate(padding + 4 * BLOCK_BYTES)
                .position(padding)
                .put(header(CHECKSUM_NAME, '0', text.length()))
                .put(padded(text))
                .array();
    }

    /** It starts with its own length, which here always has two digits. */
    private static String paxRecord(String text) {
        return (text.length() + "00 \n".length()) + " " + text + "\n";
    }

    private static byte[] padded(String text) {
        return Arrays.copyOf(text.getBytes(US_ASCII), Math.ceilDiv(text.length(), BLOCK_BYTES) * BLOCK_BYTES);
    }

    private static byte[] header(String name, char type, long bytes) {
        ByteBuffer header = ByteBuffer.allocate(BLOCK_BYTES)
                .put(0, name.getBytes(US_ASCII))
                .put(100, octal(0600, 7))
                .put(108, octal(0, 7))
                .put(116, octal(0, 7))
                .put(136, octal(0, 11))
                .put(148, "        ".getBytes(US_ASCII))
                .put(156, (byte) type)
                .put(257, ("ustar\0" + "00").getBytes(US_ASCII));
        if (bytes < 1L << 33) {
            header.put(124, octal(bytes, 11));
        } else {
            header.put(124, (byte) 0x80).putLong(128, bytes);
        }
        int sum = IntStream.range(0, BLOCK_BYTES)
                .map(at -> Byte.toUnsignedInt(header.get(at)))
                .sum();
        return header.put(148, octal(sum, 6)).put(154, (byte) 0).array();
    }

    private static byte[] octal(long value, int digits) {
        return String.format(Locale.ROOT, "%0" + digits + "o", value).getBytes(US_ASCII);
    }
}
