package io.nvmeof.core;

import io.nvmeof.nvme.TargetLimits;

/** What a host has set on its controller. The admin queue's reactor writes; any thread reads. */
public final class Features {
    private final Temperature temperature = new Temperature();

    private volatile long keepAliveMillis;
    private volatile int ioQueues = TargetLimits.MAX_IO_QUEUES;
    private volatile boolean writeCache = true;
    private volatile boolean retryDelays;

    /** A reset leaves the keep-alive time-out alone, as that came with the Connect command. */
    public void reset() {
        ioQueues = TargetLimits.MAX_IO_QUEUES;
        writeCache = true;
        retryDelays = false;
        temperature.reset();
    }

    public Temperature temperature() {
        return temperature;
    }

    /** Zero for none. */
    public long keepAliveMillis() {
        return keepAliveMillis;
    }

    public void setKeepAliveMillis(int unsignedMillis) {
        keepAliveMillis = Integer.toUnsignedLong(unsignedMillis);
    }

    public int ioQueues() {
        return ioQueues;
    }

    public void setIoQueues(int count) {
        ioQueues = count;
    }

    /** Without the cache, every write is durable when it completes. */
    public boolean writeCache() {
        return writeCache;
    }

    public void setWriteCache(boolean enabled) {
        writeCache = enabled;
    }

    /** Whether the host understands {@link Status#RETRY_DELAY}. */
    public boolean retryDelays() {
        return retryDelays;
    }

    public void setRetryDelays(boolean enabled) {
        retryDelays = enabled;
    }
}
