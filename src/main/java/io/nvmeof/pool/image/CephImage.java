package io.nvmeof.pool.image;

import io.nvmeof.ceph.CephClients;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rbd.Rados;
import io.nvmeof.sys.rbd.RbdImage;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** An image of Ceph's, or a snapshot of one. */
public final class CephImage implements ImageReader, ImageWriter {
    /** How much of the image one question to Ceph covers. */
    private static final long WINDOW_BYTES = 64L << 30;

    private final RbdImage image;
    private final CephClients.Client client;
    private final long sizeBytes;
    private final NavigableMap<Long, Extent> window = new ConcurrentSkipListMap<>();
    private long windowStart = -1;

    /** Takes over the image and the hold on its client. */
    public CephImage(RbdImage image, CephClients.Client client, long sizeBytes) {
        this.image = image;
        this.client = client;
        this.sizeBytes = sizeBytes;
    }

    public static ConfigException failure(NativeException cause) {
        ConfigException.Kind kind;
        if (cause.errno() == Errno.ENOSPC || cause.errno() == Errno.EDQUOT) {
            kind = ConfigException.Kind.NOT_STORED;
        } else if (cause.errno() == Errno.EBUSY || cause.errno() == Errno.EROFS || cause.errno() == Errno.ENOTEMPTY) {
            kind = ConfigException.Kind.IN_USE;
        } else {
            boolean passing = cause.errno() == Errno.ETIMEDOUT || cause.errno() == Rados.BLOCKLISTED;
            kind = passing ? ConfigException.Kind.UNAVAILABLE : ConfigException.Kind.CONFLICT;
        }
        return new ConfigException(kind, "Ceph refused: " + cause.getMessage());
    }

    @Override
    public long sizeBytes() {
        return sizeBytes;
    }

    @Override
    public @Nullable Extent nextExtent(long offset) {
        for (long from = offset; from < sizeBytes; from = windowStart + WINDOW_BYTES) {
            look(from - from % WINDOW_BYTES);
            Map.Entry<Long, Extent> next = window.higherEntry(from);
            if (next != null) {
                long start = Math.max(from, next.getValue().offset());
                return new Extent(start, next.getKey() - start);
            }
        }
        return null;
    }

    /** Keeps the extents by their ends. An object of a clone may be told of twice, with two lengths. */
    private void look(long start) {
        if (start != windowStart) {
            window.clear();
            run(() -> image.visitData(start, Math.min(WINDOW_BYTES, sizeBytes - start), (offset, bytes) -> {
                long first = offset - offset % Memory.PAGE_BYTES;
                long end = Math.min(sizeBytes, Memory.roundUpToPage(offset + bytes));
                window.merge(
                        end, new Extent(first, end - first), (one, other) -> one.bytes() > other.bytes() ? one : other);
            }));
            absorbOverlaps();
            windowStart = start;
        }
    }

    /** So that no extent starts before one that ends sooner. */
    private void absorbOverlaps() {
        long covered = Long.MAX_VALUE;
        for (Iterator<Extent> each = window.descendingMap().values().iterator(); each.hasNext(); ) {
            long start = each.next().offset();
            if (start >= covered) {
                each.remove();
            }
            covered = Math.min(covered, start);
        }
    }

    @Override
    public void read(long offset, long address, int bytes) {
        run(() -> image.read(offset, address, bytes));
    }

    @Override
    public void write(long offset, long address, int bytes) {
        run(() -> image.write(offset, address, bytes));
    }

    @Override
    public void sync() {
        run(image::flush);
    }

    private interface Call {
        void run() throws NativeException;
    }

    private static void run(Call call) {
        try {
            call.run();
        } catch (NativeException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        image.close();
        client.close();
    }
}
