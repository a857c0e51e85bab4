package io.nvmeof.core.counters;

import java.util.concurrent.atomic.AtomicLong;

/** What all queues of one transport have carried, up to a tick ago. Any thread. */
public final class TrafficSum {
    private final AtomicLong commands = new AtomicLong();
    private final AtomicLong readBytes = new AtomicLong();
    private final AtomicLong writtenBytes = new AtomicLong();

    void add(long moreCommands, long read, long written) {
        commands.addAndGet(moreCommands);
        readBytes.addAndGet(read);
        writtenBytes.addAndGet(written);
    }

    public long commands() {
        return commands.get();
    }

    public long readBytes() {
        return readBytes.get();
    }

    public long writtenBytes() {
        return writtenBytes.get();
    }
}
