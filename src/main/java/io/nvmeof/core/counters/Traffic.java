package io.nvmeof.core.counters;

/** What a queue or a controller has carried. */
public record Traffic(long commands, long readBytes, long writtenBytes, long errors) {
    public static final Traffic NONE = new Traffic(0, 0, 0, 0);

    public Traffic plus(Traffic other) {
        return new Traffic(
                commands + other.commands,
                readBytes + other.readBytes,
                writtenBytes + other.writtenBytes,
                errors + other.errors);
    }
}
