package io.nvmeof.reactor;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whom buffers are taken for: one host's use of one pool, over all accounts. Only the pool's reactor uses it. */
public final class BufferHolder {
    /** The claims that wait for one share. A line that has emptied is used again, so that waiting does not allocate. */
    final class Line {
        final Chain<BufferClaim> claims = new Chain<>();
        SizeClass.@Nullable Share share;

        BufferHolder holder() {
            return BufferHolder.this;
        }
    }

    /** By size class. */
    final int[] held = new int[BufferPool.SIZE_CLASSES];

    private final List<Line> lines = new ArrayList<>();

    /** The line for this share, or else one that is for none. */
    Line lineFor(SizeClass.Share share) {
        Line unused = null;
        for (int i = 0; i < lines.size(); i++) {
            Line line = lines.get(i);
            if (line.share == null) {
                unused = line;
            } else if (line.share.equals(share)) {
                return line;
            }
        }
        if (unused == null) {
            unused = new Line();
            lines.add(unused);
        }
        return unused;
    }
}
