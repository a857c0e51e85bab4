package io.nvmeof.core.counters;

import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;

/**
 * A namespace's counts. Each reactor writes plain counters of its own, and a reader adds them up into another instance,
 * perhaps missing the last few commands.
 */
public final class IoCounters {
    /** The latency buckets that have a bound. One more takes what is slower. */
    public static final int LATENCY_BOUNDS = 10;

    private static final int FIRST_BOUND_SHIFT = 4;

    private static final int COMMANDS = 0;
    private static final int BYTES = 1;
    private static final int ERRORS = 2;
    private static final int MEDIA_ERRORS = 3;
    private static final int PHASES = 4;
    private static final int BUCKETS = PHASES + Phase.COUNT;
    private static final int PER_KIND = BUCKETS + LATENCY_BOUNDS + 1;

    private final long[] counts = new long[IoKind.COUNT * PER_KIND];

    public IoCounters() {}

    /** 16 µs, and each further one four times the last, up to 4.2 s. */
    public static Duration latencyBound(int bucket) {
        return Duration.ofNanos(1000L << (FIRST_BOUND_SHIFT + 2 * bucket));
    }

    public void addCommand(IoKind kind, boolean succeeded, int bytes) {
        int base = kind.index() * PER_KIND;
        counts[base + COMMANDS]++;
        if (succeeded) {
            counts[base + BYTES] += bytes;
        } else {
            counts[base + ERRORS]++;
        }
    }

    public void addMediaError(IoKind kind) {
        counts[kind.index() * PER_KIND + MEDIA_ERRORS]++;
    }

    public void addTimes(IoKind kind, long[] phaseNanos) {
        int base = kind.index() * PER_KIND;
        long totalNanos = 0;
        for (int phase = 0; phase < Phase.COUNT; phase++) {
            counts[base + PHASES + phase] += phaseNanos[phase];
            totalNanos += phaseNanos[phase];
        }
        int bits = Long.SIZE - Long.numberOfLeadingZeros((Math.max(0, totalNanos - 1) / 1000) >> FIRST_BOUND_SHIFT);
        counts[base + BUCKETS + Math.min((bits + 1) / 2, LATENCY_BOUNDS)]++;
    }

    public void add(IoCounters other) {
        Arrays.setAll(counts, i -> counts[i] + other.counts[i]);
    }

    private long get(IoKind kind, int counter) {
        return counts[kind.index() * PER_KIND + counter];
    }

    /** Failed ones too. */
    public long commands(IoKind kind) {
        return get(kind, COMMANDS);
    }

    public long bytes(IoKind kind) {
        return get(kind, BYTES);
    }

    /** Commands that failed for any reason. */
    public long errors(IoKind kind) {
        return get(kind, ERRORS);
    }

    /** Commands that failed because the backend did. */
    public long mediaErrors(IoKind kind) {
        return get(kind, MEDIA_ERRORS);
    }

    public long nanos(IoKind kind, Phase phase) {
        return get(kind, PHASES + phase.index());
    }

    /** How many commands took longer than the previous bucket's bound and at most this one's. Not cumulative. */
    public long latencyCount(IoKind kind, int bucket) {
        return get(kind, BUCKETS + Objects.checkIndex(bucket, LATENCY_BOUNDS + 1));
    }
}
