package io.nvmeof.core;

/** What one queue has carried. Its reactor writes the counts; other threads read them, a little out of date. */
final class QueueTraffic {
    private long commands;
    private long readBytes;
    private long writtenBytes;
    private long errors;

    void countCommand() {
        commands++;
    }

    void countSuccess(IoKind kind, int bytes) {
        if (kind == IoKind.READ) {
            readBytes += bytes;
        } else if (kind == IoKind.WRITE) {
            writtenBytes += bytes;
        }
    }

    void countFailure() {
        errors++;
    }

    long commands() {
        return commands;
    }

    Traffic total() {
        return new Traffic(commands, readBytes, writtenBytes, errors);
    }
}
