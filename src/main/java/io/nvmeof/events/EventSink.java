package io.nvmeof.events;

/** Takes events from any thread, and never blocks. The sink writes the log line, so the sender does not. */
@FunctionalInterface
public interface EventSink {
    void emit(Event event);
}
