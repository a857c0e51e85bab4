package io.nvmeof.fabric;

import io.nvmeof.rdma.connect.AcceptParameters;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.ConnectionManager;
import org.jspecify.annotations.Nullable;

/**
 * A connect request that has been read. The kernel keeps its id for ever unless we answer, so this type sees to it: a
 * second answer throws, and closing it unanswered rejects it. Hold it in a try-with-resources statement.
 */
final class PendingRequest implements AutoCloseable {
    private final ConnectionManager cm;
    private final long id;
    private boolean answered;
    private boolean ownsId = true;

    PendingRequest(ConnectionManager cm, long id) {
        this.cm = cm;
        this.id = id;
    }

    long id() {
        return id;
    }

    /** An accept that fails is no answer. */
    void accept(AcceptParameters parameters, @Nullable Integer trafficClass) throws NativeException {
        requireUnanswered();
        cm.accept(id, parameters.privateData(), parameters.initiatorDepth(), parameters.rnrRetryCount(), trafficClass);
        answered = true;
    }

    /** Returns false if there was no one left to tell. */
    boolean reject(RdmaRejectStatus status) {
        requireUnanswered();
        answered = true;
        try {
            cm.reject(id, status.privateData());
            return true;
        } catch (NativeException e) {
            return false;
        }
    }

    /** Leaves it to the caller to destroy the id, which must outlive the queue pair on it. The answer is still owed. */
    long takeId() {
        ownsId = false;
        return id;
    }

    private void requireUnanswered() {
        if (answered) {
            throw new IllegalStateException("a connect request takes one answer");
        }
    }

    @Override
    public void close() {
        if (!answered) {
            reject(RdmaRejectStatus.NO_RESOURCES);
        }
        if (ownsId) {
            ownsId = false;
            cm.destroyId(id);
        }
    }
}
