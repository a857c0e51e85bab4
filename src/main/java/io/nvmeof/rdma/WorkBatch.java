package io.nvmeof.rdma;

import io.nvmeof.sys.Memory;
import io.nvmeof.sys.rdma.Verbs;
import io.nvmeof.sys.rdma.WorkRequests;

/** The work requests that one queue pair has gathered in this turn. They go out in one post of each kind. */
final class WorkBatch {
    private final Verbs verbs;
    private final long queuePair;
    private final long refused;
    private final PostedWork posted;

    private long firstReceive;
    private long lastReceive;
    private long firstSend;
    private long lastSend;
    private long lastResponse;

    WorkBatch(Verbs verbs, QueueResources resources, PostedWork posted) {
        this.verbs = verbs;
        this.posted = posted;
        queuePair = resources.queuePair().handle();
        refused = resources.memory().refusedWork();
    }

    void addReceive(long work) {
        WorkRequests.linkReceive(work, 0);
        if (firstReceive == 0) {
            firstReceive = work;
        } else {
            WorkRequests.linkReceive(lastReceive, work);
        }
        lastReceive = work;
    }

    void addSend(long work) {
        WorkRequests.linkSend(work, 0);
        if (firstSend == 0) {
            firstSend = work;
        } else {
            WorkRequests.linkSend(lastSend, work);
        }
        lastSend = work;
    }

    void addResponse(long work) {
        addSend(work);
        lastResponse = work;
    }

    /** Returns 0 or an error number. */
    int post() {
        // Receives first: a response lets the host send again, and iWARP does not wait for a missing receive.
        int errno = firstReceive == 0 ? 0 : postReceives();
        if (lastResponse != 0) {
            // Work completes in order, so one completion stands for every response before it.
            WorkRequests.signal(lastResponse);
        }
        if (errno == 0 && firstSend != 0) {
            errno = postSends();
        }
        firstReceive = 0;
        firstSend = 0;
        lastResponse = 0;
        return Math.abs(errno);
    }

    private int postReceives() {
        Memory.putLong(refused, firstReceive);
        int result = verbs.postReceive(queuePair, firstReceive, refused);
        posted.addReceives(firstReceive, result == 0 ? 0 : Memory.getLong(refused));
        return result;
    }

    private int postSends() {
        Memory.putLong(refused, firstSend);
        int result = verbs.postSend(queuePair, firstSend, refused);
        posted.addSends(firstSend, result == 0 ? 0 : Memory.getLong(refused));
        return result;
    }
}
