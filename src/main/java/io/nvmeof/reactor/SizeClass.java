package io.nvmeof.reactor;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.Executor;

/** The buffers of one size in a pool. Lines of waiting claims are served in turn, and each line in order. */
final class SizeClass {

    /** Keeps the promises of {@link Share#mayTake} where there are only a few buffers. */
    private static final int ROUNDING_ROOM = 2;

    private final Executor endOfTurn;
    private final boolean oneHolder;
    private final int index;
    private final int bufferBytes;
    /** A stack, so that the buffer used next is the one most likely to be in the cache. */
    private final long[] free;

    private final ArrayDeque<BufferHolder.Line> turns = new ArrayDeque<>();
    private final Runnable serveWaiting = this::serveWaiting;

    private int freeCount;
    private boolean servingDue;
    private int waiting;
    private long waits;

    SizeClass(Executor endOfTurn, boolean oneHolder, int index, long address, int bufferBytes, int count) {
        this.endOfTurn = endOfTurn;
        this.oneHolder = oneHolder;
        this.index = index;
        this.bufferBytes = bufferBytes;
        free = new long[count];
        Arrays.setAll(free, i -> address + (long) i * bufferBytes);
        freeCount = count;
    }

    long usedBytes() {
        return (long) (free.length - freeCount) * bufferBytes;
    }

    int waiting() {
        return waiting;
    }

    long waits() {
        return waits;
    }

    /** Serving is put off to the end of the turn, so that giving a buffer back never runs another's command. */
    private void scheduleServing() {
        if (!servingDue && !turns.isEmpty()) {
            servingDue = true;
            endOfTurn.execute(serveWaiting);
        }
    }

    private void serveWaiting() {
        servingDue = false;
        for (int passedOver = 0; passedOver < turns.size(); ) {
            BufferHolder.Line line = turns.element();
            Share share = requireNonNull(line.share);
            BufferClaim claim = line.claims.first();
            if (claim == null) {
                turns.remove().share = null;
            } else if (freeCount == 0) {
                return;
            } else if (share.mayTake(line.holder())) {
                turns.add(turns.remove());
                passedOver = 0;
                line.claims.remove(claim);
                waiting--;
                claim.grant(share.take(line.holder()));
            } else {
                turns.add(turns.remove());
                passedOver++;
            }
        }
    }

    /** One account's part of this class. */
    final class Share {

        private int held;
        /** Those that hold a buffer and those that wait. */
        private int claims;

        boolean isIdle() {
            return claims == 0;
        }

        /**
         * The one rule of fairness. A hung disk never gives back its account's buffers, nor a deaf host its own.
         * So either stops at about half, and one host on one account at a third, which leaves room for another host. A
         * pool for one host is too small to be split, so there an account only leaves the last buffer to the others.
         */
        private boolean mayTake(BufferHolder holder) {
            if (freeCount == 0 || oneHolder) {
                return freeCount > (held == 0 ? 0 : 1);
            }
            int ofHolder = holder.held[index];
            if (held == 0) {
                return ofHolder < Math.max(ROUNDING_ROOM, free.length / 2);
            }
            return freeCount > held + (ofHolder == 0 ? 0 : ofHolder + ROUNDING_ROOM);
        }

        private long take(BufferHolder holder) {
            held++;
            holder.held[index]++;
            return free[--freeCount];
        }

        /** Returns a buffer, or 0 if the claim now waits. */
        long takeOrWait(BufferHolder holder, BufferClaim claim) {
            claims++;
            // Unless serving is due, those who wait may take nothing, and so nobody is overtaken.
            if (!servingDue && mayTake(holder)) {
                return take(holder);
            }
            BufferHolder.Line line = holder.lineFor(this);
            if (line.share == null) {
                line.share = this;
                turns.add(line);
            }
            line.claims.add(claim);
            waiting++;
            waits++;
            return 0;
        }

        void withdraw(BufferHolder holder, BufferClaim claim) {
            claims--;
            holder.lineFor(this).claims.remove(claim);
            waiting--;
            // Which drops the line if it is now empty.
            scheduleServing();
        }

        void giveBack(BufferHolder holder, long address) {
            claims--;
            held--;
            holder.held[index]--;
            free[freeCount++] = address;
            scheduleServing();
        }
    }
}
