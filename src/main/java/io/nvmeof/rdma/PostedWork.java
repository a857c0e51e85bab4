package io.nvmeof.rdma;

import io.nvmeof.sys.rdma.WorkRequests;
import org.jspecify.annotations.Nullable;

/**
 * The work that a queue pair's adapter has taken and not yet answered for. Sends cannot simply be counted, because one
 * that is not signalled has a completion only if it fails.
 */
final class PostedWork {
    private static final long NONE = -1;

    private int receives;
    /** Counted apart, as on iWARP the work behind a READ may complete first. */
    private int reads;
    /** Its completion stands for every WRITE and response before it. An id is not used again until then. */
    private long lastSendId = NONE;

    private @Nullable Runnable onEmpty;

    /** @param end the first of the chain that was not taken, or 0 */
    void addReceives(long first, long end) {
        for (long work = first; work != end; work = WorkRequests.nextReceive(work)) {
            receives++;
        }
    }

    /** @param end the first of the chain that was not taken, or 0 */
    void addSends(long first, long end) {
        for (long work = first; work != end; work = WorkRequests.nextSend(work)) {
            long id = WorkRequests.sendId(work);
            if (WorkId.kind(id) == WorkId.READ) {
                reads++;
            } else {
                lastSendId = id;
            }
        }
    }

    void completed(long id) {
        int kind = WorkId.kind(id);
        if (kind == WorkId.RECEIVE) {
            receives--;
        } else if (kind == WorkId.READ) {
            reads--;
        } else if (id == lastSendId) {
            lastSendId = NONE;
        }
        tellIfEmpty();
    }

    /** Runs the task once, now or at the last completion. Nothing may be posted after this. */
    void whenEmpty(Runnable task) {
        onEmpty = task;
        tellIfEmpty();
    }

    private void tellIfEmpty() {
        Runnable task = onEmpty;
        if (task != null && receives == 0 && reads == 0 && lastSendId == NONE) {
            onEmpty = null;
            task.run();
        }
    }
}
