package io.nvmeof.pool.backup;

import io.nvmeof.pool.image.Extent;
import io.nvmeof.pool.image.ImageReader;
import io.nvmeof.pool.image.PageBuffer;
import io.nvmeof.sys.Memory;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** An image's data as a stream of a known length, of which one part is sent. It may hang with the pool. */
public final class Download {
    /** Where the bytes go. */
    public interface Sink {
        /** A buffer to fill, once the sink has room. */
        PageBuffer next();

        /** @param part of the last buffer, or of an array */
        void send(ByteBuffer part);
    }

    private final ImageReader image;
    private final @Nullable SparseTar archive;
    private final List<Extent> extents;
    private final byte[] head;
    private final long dataEnd;

    public Download(ImageReader image, Format format) {
        this.image = image;
        archive = format == Format.TAR ? SparseTar.of(image) : null;
        extents = archive == null ? List.of(new Extent(0, image.sizeBytes())) : archive.extents();
        head = archive == null ? new byte[0] : archive.head();
        dataEnd = head.length + extents.stream().mapToLong(Extent::bytes).sum();
    }

    public long length() {
        return dataEnd + (archive == null ? 0 : archive.tail(0).length);
    }

    /** Equal for streams of the same image only if they have the same bytes. */
    public String layout() {
        CRC32C crc = new CRC32C();
        crc.update(head);
        return Long.toHexString(crc.getValue());
    }

    /** Reads all that is to be sent, and sends none. */
    public byte[] sha256() {
        MessageDigest digest = Upload.sha256();
        try (PageBuffer buffer = PageBuffer.take()) {
            send(0, length(), false, new Sink() {
                @Override
                public PageBuffer next() {
                    return buffer;
                }

                @Override
                public void send(ByteBuffer part) {
                    digest.update(part);
                }
            });
        }
        return digest.digest();
    }

    /** Sends the bytes up to, and not including, {@code to}. Nothing can be read afterwards. */
    public void send(long from, long to, Sink sink) {
        send(from, to, true, sink);
    }

    private void send(long from, long to, boolean last, Sink sink) {
        boolean summed = archive != null && to > dataEnd;
        CRC32C crc = new CRC32C();
        crc.update(head);
        sendOverlap(ByteBuffer.wrap(head), 0, from, to, sink);
        long position = head.length;
        for (Extent extent : extents) {
            // The archive's checksum covers what an earlier request has sent, too.
            long skipped = summed ? 0 : Math.max(0, from - position) / Memory.PAGE_BYTES * Memory.PAGE_BYTES;
            long wanted = Math.min(extent.bytes(), to - position);
            for (long done = skipped; done < wanted; done += PageBuffer.BYTES) {
                int bytes = (int) Math.min(PageBuffer.BYTES, wanted - done);
                if (last) {
                    image.skipTo(extent.offset() + done);
                }
                PageBuffer buffer = sink.next();
                image.read(extent.offset() + done, buffer.address(), bytes);
                if (summed) {
                    crc.update(buffer.bytes().slice(0, bytes));
                }
                sendOverlap(buffer.bytes().slice(0, bytes), position + done, from, to, sink);
            }
            position += extent.bytes();
        }
        if (archive != null) {
            sendOverlap(ByteBuffer.wrap(archive.tail(crc.getValue())), dataEnd, from, to, sink);
        }
    }

    private static void sendOverlap(ByteBuffer part, long position, long from, long to, Sink sink) {
        long start = Math.max(from, position);
        long end = Math.min(to, position + part.remaining());
        if (start < end) {
            sink.send(part.slice((int) (start - position), (int) (end - start)));
        }
    }
}
