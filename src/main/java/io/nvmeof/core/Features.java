package io.nvmeof.core;

/** What a host has set on its controller. The admin queue's reactor writes; any thread reads. */
final class Features {
    private final Temperature temperature = new Temperature();

    private volatile long keepAliveMillis;
    private volatile int ioQueues = TargetLimits.MAX_IO_QUEUES;
    private volatile boolean writeCache = true;
    private volatile boolean retryDelays;

    /** A reset leaves the keep-alive time-out alone, as that came with the Connect command. */
    void reset() {
        ioQueues = TargetLimits.MAX_IO_QUEUES;
        writeCache = true;
        retryDelays = false;
        temperature.reset();
    }

    Temperature temperature() {
        return temperature;
    }

    /** Zero for none. */
    long keepAliveMillis() {
        return keepAliveMillis;
    }

    void setKeepAliveMillis(int unsignedMillis) {
        keepAliveMillis = Integer.toUnsignedLong(unsignedMillis);
    }

    int ioQueues() {
        return ioQueues;
    }

    void setIoQueues(int count) {
        ioQueues = count;
    }

    /** Without the cache, every write is durable when it completes. */
    boolean writeCache() {
        return writeCache;
    }

    void setWriteCache(boolean enabled) {
        writeCache = enabled;
    }

    /** Whether the host understands {@link Status#RETRY_DELAY}. */
    boolean retryDelays() {
        return retryDelays;
    }

    void setRetryDelays(boolean enabled) {
        retryDelays = enabled;
    }
}
