package io.nvmeof.core.counters;

/** What one queue has carried. Its reactor writes the counts; other threads read them, a little out of date. */
public final class QueueTraffic {
    private long commands;
    private long readBytes;
    private long writtenBytes;
    private long errors;
    private long toldCommands;
    private long toldReadBytes;
    private long toldWrittenBytes;

    public void countCommand() {
        commands++;
    }

    public void countSuccess(IoKind kind, int bytes) {
        if (kind == IoKind.READ) {
            readBytes += bytes;
        } else if (kind == IoKind.WRITE) {
            writtenBytes += bytes;
        }
    }

    public void countFailure() {
        errors++;
    }

    public long commands() {
        return commands;
    }

    public Traffic total() {
        return new Traffic(commands, readBytes, writtenBytes, errors);
    }

    /** Adds what the queue has carried since the last call to a sum that all reactors share. */
    public void addNewsTo(TrafficSum sum) {
        if (commands != toldCommands || readBytes != toldReadBytes || writtenBytes != toldWrittenBytes) {
            sum.add(commands - toldCommands, readBytes - toldReadBytes, writtenBytes - toldWrittenBytes);
            toldCommands = commands;
            toldReadBytes = readBytes;
            toldWrittenBytes = writtenBytes;
        }
    }
}
