package io.nvmeof.reactor;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.Executor;

/** The buffers of one size in a pool. Accounts that wait are served in turn, and each account's claims in order. */
final class SizeClass {
    private final Executor endOfTurn;
    private final int bufferBytes;
    /** A stack, so that the buffer used next is the one most likely to be in the cache. */
    private final long[] free;

    private final ArrayDeque<Share> turns = new ArrayDeque<>();
    private final Runnable serveWaiting = this::serveWaiting;

    private int freeCount;
    private boolean servingScheduled;
    private int waiting;
    private long waits;

    SizeClass(Executor endOfTurn, long address, int bufferBytes, int count) {
        this.endOfTurn = endOfTurn;
        this.bufferBytes = bufferBytes;
        free = new long[count];
        Arrays.setAll(free, i -> address + (long) i * bufferBytes);
        freeCount = count;
    }

    Share newShare(boolean limited) {
        return new Share(limited);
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
        if (!servingScheduled && freeCount > 0 && !turns.isEmpty()) {
            servingScheduled = true;
            endOfTurn.execute(serveWaiting);
        }
    }

    private void serveWaiting() {
        servingScheduled = false;
        for (int passedOver = 0; freeCount > 0 && passedOver < turns.size(); ) {
            Share share = turns.remove();
            BufferClaim claim = share.claims.first();
            if (claim == null) {
                share.hasTurn = false;
                continue;
            }
            turns.add(share);
            if (share.mayTake()) {
                passedOver = 0;
                share.withdraw(claim);
                claim.grant(share.take());
            } else {
                passedOver++;
            }
        }
    }

    /** One account's part of this class. */
    final class Share {
        private final boolean limited;
        private final Chain<BufferClaim> claims = new Chain<>();
        private int held;
        private boolean hasTurn;

        private Share(boolean limited) {
            this.limited = limited;
        }

        private boolean mayTake() {
            return freeCount > (limited ? held : 0);
        }

        private long take() {
            held++;
            return free[--freeCount];
        }

        /** Returns a buffer, or 0 if the claim now waits. */
        long takeOrWait(BufferClaim claim) {
            if (turns.isEmpty() && mayTake()) {
                return take();
            }
            claims.add(claim);
            waiting++;
            waits++;
            if (!hasTurn) {
                hasTurn = true;
                turns.add(this);
            }
            scheduleServing();
            return 0;
        }

        void withdraw(BufferClaim claim) {
            claims.remove(claim);
            waiting--;
        }

        void giveBack(long address) {
            held--;
            free[freeCount++] = address;
            scheduleServing();
        }
    }
}
