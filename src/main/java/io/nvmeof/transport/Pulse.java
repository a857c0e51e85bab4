package io.nvmeof.transport;

import java.time.Duration;
import java.util.Optional;

/**
 * Whether a thread is alive.
 *
 * @param failure what killed it, if anything did; only a restart of the process helps then
 */
public record Pulse(String thread, Duration sinceProgress, Optional<String> failure) {}
