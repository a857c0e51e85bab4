package io.nvmeof.control.watch;

import io.nvmeof.config.format.FileStamp;
import java.util.List;
import java.util.stream.IntStream;

/** Counts the polls for which the configuration files have been still, and knows how many are enough. */
public final class QuietTime {
    /** Between the commands of a script, no process has the half-written file open. */
    public static final int POLLS_AFTER_A_WRITE = 6;

    private List<FileStamp> inForce = List.of();
    private List<FileStamp> lastSeen = List.of();
    private long stillPolls;
    private boolean written;

    /** Takes one poll, and says whether it saw the same as the one before. */
    boolean isStill(List<FileStamp> seen) {
        stillPolls = seen.equals(lastSeen) ? stillPolls + 1 : 0;
        lastSeen = seen;
        return stillPolls > 0;
    }

    /** A new file that is written under its final name has a stamp like one that was renamed into place. */
    void noteWrite() {
        written = true;
    }

    boolean expectsMore(List<FileStamp> read) {
        return (stillPolls < POLLS_AFTER_A_WRITE || !read.equals(lastSeen))
                && (written
                        || IntStream.range(0, inForce.size())
                                .anyMatch(i -> read.get(i).mayBeUnfinishedSince(inForce.get(i))));
    }

    void applied(List<FileStamp> stamps) {
        inForce = stamps;
        written = false;
    }
}
