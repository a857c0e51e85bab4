package io.nvmeof.pool.image;

import static java.util.Objects.requireNonNullElse;

/** Copies an image's data into a blank one, and shares blocks where the file system can. One thread at a time may use it. */
public final class ImageCopy {
    /** The source takes no I/O during one clone, and each of its extents adds to the time. */
    private static final int SHARED_RUN_BYTES = 8 << 20;

    private final ImageReader source;
    private final ImageWriter target;
    private final PageBuffer buffer;
    private int runBytes = PageBuffer.BYTES;

    /** The last that the source told of, since finding the end of a long one takes long. */
    private Extent known = new Extent(0, 0);

    ImageCopy(ImageReader source, ImageWriter target, PageBuffer buffer) {
        this.source = source;
        this.target = target;
        this.buffer = buffer;
    }

    /** For a source that does not change. */
    public static void run(ImageReader source, ImageWriter target, Progress progress) {
        try (PageBuffer buffer = PageBuffer.take()) {
            ImageCopy copy = new ImageCopy(source, target, buffer);
            for (long at = 0, end; at < source.sizeBytes(); at = end) {
                end = copy.step(at, source.sizeBytes());
                progress.advance(end - at);
            }
        }
    }

    /** Copies the source as it was at the freeze's instant, and first whatever hosts are about to overwrite. */
    public static void run(ImageReader source, Freeze freeze, ImageWriter target, Progress progress) {
        try (PageBuffer buffer = PageBuffer.take()) {
            ImageCopy background = new ImageCopy(source, target, buffer);
            ImageCopy urgent = new ImageCopy(source, target, buffer);
            long size = source.sizeBytes();
            for (long at = 0, end; at < size; at = end) {
                long from = at;
                freeze.grantWishes(
                        chunk -> urgent.range(Math.max(from, freeze.offsetOf(chunk)), freeze.offsetOf(chunk + 1)));
                long chunk = freeze.chunkAt(at);
                long next = freeze.offsetOf(freeze.firstSaved(chunk, freeze.chunkAt(background.reachFrom(at)) + 1));
                end = Math.min(size, next <= at ? freeze.offsetOf(chunk + 1) : background.step(at, next));
                freeze.requireIntact();
                freeze.needFrom(end);
                progress.advance(end - at);
            }
        }
    }

    void range(long from, long to) {
        for (long at = from, end = Math.min(to, source.sizeBytes()); at < end; ) {
            at = step(at, end);
        }
    }

    /** Where a step from here would end, if nothing limited it. */
    private long reachFrom(long offset) {
        if (offset < known.offset() || offset >= known.end()) {
            known = requireNonNullElse(source.nextExtent(offset), new Extent(source.sizeBytes(), 0));
        }
        return offset < known.offset() ? known.offset() : Math.min(source.sizeBytes(), offset + runBytes);
    }

    /** Passes over a hole or copies a run, and returns where it got to. */
    private long step(long offset, long limit) {
        long end = Math.min(limit, reachFrom(offset));
        if (offset < known.offset()) {
            return end;
        }
        if (target.share(source, offset, end - offset)) {
            runBytes = SHARED_RUN_BYTES;
            return end;
        }
        runBytes = PageBuffer.BYTES;
        int bytes = (int) Math.min(end - offset, PageBuffer.BYTES);
        source.read(offset, buffer.address(), bytes);
        target.writeSparse(offset, buffer.address(), bytes);
        return offset + bytes;
    }
}
