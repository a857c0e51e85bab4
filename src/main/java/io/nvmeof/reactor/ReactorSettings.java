package io.nvmeof.reactor;

import java.time.Duration;
import java.util.List;

/**
 * @param poolBytes the data buffers of all reactors together; each reactor takes at least
 *     {@link BufferPool#MIN_SHARED_BYTES}
 * @param busyPoll the longest that a reactor keeps polling after its last work before it sleeps
 * @param cpus the CPUs to pin reactors to, in turn; empty for no pinning
 */
public record ReactorSettings(int count, long poolBytes, Duration busyPoll, List<Integer> cpus) {
    public static final int MAX_COUNT = 256;
    public static final Duration DEFAULT_BUSY_POLL = Duration.ofMillis(2);

    public ReactorSettings {
        if (count < 1 || count > MAX_COUNT) {
            throw new IllegalArgumentException("The number of reactors must be 1 to " + MAX_COUNT + ", not " + count);
        }
        if (poolBytes / count < BufferPool.MIN_SHARED_BYTES) {
            throw new IllegalArgumentException("The buffer pool must be at least %d MiB for %d reactors"
                    .formatted(count * (BufferPool.MIN_SHARED_BYTES >> 20), count));
        }
        cpus = List.copyOf(cpus);
    }
}
