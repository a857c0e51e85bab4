package io.nvmeof.cli.output;

import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** One line that shows how far a copy has come. */
public final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 24;
    private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter out;
    private final String label;
    private final long startNanos = System.nanoTime();
    private long drawnNanos = startNanos - REDRAW_NANOS;

    ProgressBar(PrintWriter out, String label) {
        this.out = out;
        this.label = label;
    }

    public void show(long doneBytes, long totalBytes) {
        long now = System.nanoTime();
        if (totalBytes <= 0 || now - drawnNanos < REDRAW_NANOS) {
            return;
        }
        drawnNanos = now;
        double share = Math.min(1, (double) doneBytes / totalBytes);
        int filled = (int) (share * WIDTH);
        out.print(ERASE_LINE + label + " [" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] "
                + (int) (share * 100) + "% of " + Units.bytes(totalBytes) + ", "
                + Units.bytes((long) (doneBytes * 1e9 / Math.max(1, now - startNanos))) + "/s");
        out.flush();
    }

    @Override
    public void close() {
        out.print(ERASE_LINE);
        out.flush();
    }
}
