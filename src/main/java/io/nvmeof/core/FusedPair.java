package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.namespace.Scratch;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Status;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A Compare and the Write that follows it on a queue. Each fetches its data on its own and then waits here. A command
 * can be completed only while it waits here, so one that is still with the transport learns of a failure on arrival.
 */
public final class FusedPair {
    /** A half that waits holds a buffer. */
    static final Duration DEADLINE = Duration.ofSeconds(10);

    private long openedNanos;
    private @Nullable Request compare;
    private @Nullable Request write;
    private boolean started;
    private boolean matched;
    private int failure = Status.SUCCESS;

    FusedPair(long nowNanos) {
        openedNanos = nowNanos;
    }

    /** The request has its data. */
    void arrive(Request request) {
        if (failure != Status.SUCCESS) {
            request.complete(failure);
            return;
        }
        if (request.command().fuse() == Command.FUSED_FIRST) {
            compare = request;
        } else {
            write = request;
        }
        if (compare == null || write == null) {
            return;
        }
        Command first = compare.command();
        Command second = write.command();
        if (first.namespaceId() == second.namespaceId()
                && first.startingBlock() == second.startingBlock()
                && compare.dataBytes() == write.dataBytes()) {
            started = true;
            write.enterNamespace();
        } else {
            abort(Status.INVALID_FIELD);
        }
    }

    /** Fails both, unless they have started: then the Write sees them to their end. */
    void abort(int status) {
        if (!started && failure == Status.SUCCESS) {
            failure = status;
            completeCompare(status);
            if (write != null) {
                write.complete(status);
            }
        }
    }

    /** While a half waits under a limit, the delay is not the host's. */
    void postpone(long nowNanos) {
        openedNanos = nowNanos;
    }

    void abortIfLate(long nowNanos) {
        if (nowNanos - openedNanos > DEADLINE.toNanos()) {
            abort(Status.ABORTED_MISSING_FUSED);
        }
    }

    /** Fails both if the data differs. */
    public boolean compareWith(Scratch stored) {
        matched = stored.matches(requireNonNull(compare).dataAddress());
        if (!matched) {
            completeCompare(Status.COMPARE_FAILURE);
            requireNonNull(write).complete(Status.ABORTED_FAILED_FUSED);
        }
        return matched;
    }

    public boolean hasMatched() {
        return matched;
    }

    /** One of the two is being completed. */
    void onComplete(Request request, int status) {
        if (!started) {
            abort(Status.ABORTED_FAILED_FUSED);
        } else if (request.equals(write)) {
            completeCompare(matched ? Status.SUCCESS : status);
        }
    }

    private void completeCompare(int status) {
        Request waiting = compare;
        compare = null;
        if (waiting != null) {
            waiting.complete(status);
        }
    }
}
