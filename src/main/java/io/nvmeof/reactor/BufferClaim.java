package io.nvmeof.reactor;

import org.jspecify.annotations.Nullable;

/** One request's hold on a buffer, or its place in the queue for one. It is made once and used again and again. */
public final class BufferClaim extends Chain.Link<BufferClaim> {
    private final Runnable onGranted;
    private SizeClass.@Nullable Share share;
    private @Nullable BufferHolder holder;
    private long address;

    public BufferClaim(Runnable onGranted) {
        this.onGranted = onGranted;
    }

    /** Returns true if the buffer is there at once. Otherwise the callback runs when it is. */
    public boolean acquire(BufferPool.Account account, BufferHolder forWhom, int bytes) {
        if (share != null) {
            throw new IllegalStateException("The claim is in use");
        }
        holder = forWhom;
        share = account.shareFor(bytes);
        address = share.takeOrWait(holder, this);
        return address != 0;
    }

    void grant(long granted) {
        address = granted;
        onGranted.run();
    }

    /** The buffer, which still holds whatever its last user left there. */
    public long address() {
        return address;
    }

    /** Gives the buffer back, or stops waiting for one. Does nothing if the claim is idle. */
    public void release() {
        if (share == null || holder == null) {
            return;
        }
        if (address == 0) {
            share.withdraw(holder, this);
        } else {
            share.giveBack(holder, address);
        }
        share = null;
        address = 0;
    }
}
