package io.nvmeof.pool.backup;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.pool.image.Extent;
import io.nvmeof.pool.image.ImageWriter;
import io.nvmeof.pool.image.PageBuffer;
import io.nvmeof.sys.Memory;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Turns a stream into a blank image's data, in parts of any length. One thread at a time may use it; after a refusal it is of no use. */
public final class Upload implements AutoCloseable {
    /** What an operator may send by mistake, and how each starts. */
    private static final Map<String, String> NOT_RAW = Map.of(
            SparseTar.FIRST_NAME,
            "a backup archive; add format=tar",
            "QFI\373",
            "a qcow2 image; convert it with qemu-img",
            "KDMV",
            "a VMDK image; convert it with qemu-img",
            "vhdxfile",
            "a VHDX image; convert it with qemu-img",
            "\037\213\010",
            "compressed with gzip; unpack it",
            "\3757zXZ",
            "compressed with xz; unpack it",
            "(\265/\375",
            "compressed with zstd; unpack it");

    private final ImageWriter image;
    private final long imageBytes;
    private final boolean guessed;
    private final PageBuffer buffer = PageBuffer.take();
    private final CRC32C crc = new CRC32C();
    private final @Nullable MessageDigest digest;
    private final byte @Nullable [] sha256;

    private @Nullable TarHeadReader headReader;
    private @Nullable SparseTar archive;
    private Iterator<Extent> extents = Collections.emptyIterator();

    /** What is left of the extent that the buffer is being filled for. */
    private @Nullable Extent current;

    private long receivedBytes;
    private boolean whole;

    /**
     * @param format null for raw data that does not look like anything else
     * @param sha256 of the whole stream, if it is to be checked
     */
    public Upload(ImageWriter image, long imageBytes, @Nullable Format format, byte @Nullable [] sha256) {
        this.image = image;
        this.imageBytes = imageBytes;
        this.sha256 = sha256;
        guessed = format == null;
        digest = sha256 == null ? null : sha256();
        if (format == Format.TAR) {
            headReader = new TarHeadReader();
        } else {
            extents = List.of(new Extent(0, imageBytes)).iterator();
        }
        expectNext();
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    public static ConfigException tooLarge(long imageBytes) {
        return new ConfigException(
                ConfigException.Kind.TOO_LARGE,
                "the image is larger than the volume's " + imageBytes + " bytes; grow the volume first");
    }

    public long receivedBytes() {
        return receivedBytes;
    }

    public void take(ByteBuffer part) {
        receivedBytes += part.remaining();
        if (digest != null) {
            digest.update(part.duplicate());
        }
        ByteBuffer room = buffer.bytes();
        while (part.hasRemaining()) {
            if (whole) {
                throw archive == null ? tooLarge(imageBytes) : invalid("", "more follows the archive");
            }
            int bytes = Math.min(room.remaining(), part.remaining());
            room.put(part.slice(part.position(), bytes));
            part.position(part.position() + bytes);
            if (!room.hasRemaining()) {
                digestBuffer();
                expectNext();
            }
        }
    }

    /** The buffer holds a block of the head, a piece of data, or the tail. */
    private void digestBuffer() {
        ByteBuffer filled = buffer.bytes().slice(0, buffer.bytes().position());
        if (headReader != null) {
            crc.update(filled);
            headReader
                    .take(Memory.getBytes(buffer.address(), filled.capacity()))
                    .ifPresent(this::expectDataOf);
        } else if (current != null) {
            crc.update(filled);
            write(current, filled.capacity());
        } else if (filled.equals(ByteBuffer.wrap(requireNonNull(archive).tail(crc.getValue())))) {
            whole = true;
        } else {
            throw invalid("", "the archive is damaged: its checksum does not match");
        }
    }

    private void expectDataOf(SparseTar found) {
        if (found.imageBytes() > imageBytes) {
            throw tooLarge(imageBytes);
        }
        archive = found;
        headReader = null;
        extents = found.extents().iterator();
    }

    private void write(Extent extent, int bytes) {
        if (guessed && extent.offset() == 0) {
            String start =
                    new String(Memory.getBytes(buffer.address(), Math.min(bytes, SparseTar.BLOCK_BYTES)), ISO_8859_1);
            NOT_RAW.forEach((magic, advice) -> {
                if (start.startsWith(magic)) {
                    throw invalid(
                            "format", "the body seems to be " + advice + ", or add format=raw to store it as it is");
                }
            });
        }
        image.writeSparse(extent.offset(), buffer.address(), bytes);
        current = bytes == extent.bytes() ? null : new Extent(extent.offset() + bytes, extent.bytes() - bytes);
    }

    private void expectNext() {
        if (current == null && extents.hasNext()) {
            current = extents.next();
        }
        if (headReader != null) {
            buffer.bytes().clear().limit(SparseTar.BLOCK_BYTES);
        } else if (current != null) {
            buffer.bytes().clear().limit((int) Math.min(PageBuffer.BYTES, current.bytes()));
        } else if (archive != null) {
            buffer.bytes().clear().limit(archive.tail(0).length);
        } else {
            whole = true;
        }
    }

    /** The stream has ended. Raw data may be shorter than the image, whose rest stays blank. */
    public void finish() {
        if (receivedBytes == 0) {
            throw invalid("", "the body is empty; send the image with curl -T");
        } else if (!whole && (archive != null || headReader != null)) {
            throw invalid("", "the archive is cut short");
        } else if (!whole) {
            write(requireNonNull(current), buffer.bytes().position());
        }
        if (digest != null && !Arrays.equals(digest.digest(), sha256)) {
            throw invalid("sha256", "is not that of the data which has arrived");
        }
    }

    @Override
    public void close() {
        buffer.close();
    }
}
