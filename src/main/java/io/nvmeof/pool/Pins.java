package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;

import io.nvmeof.config.ImageKey;
import java.util.HashMap;
import java.util.Map;

/** Keeps an image that is being read from being removed or replaced. Reading may take hours, so neither waits for the other. */
final class Pins {
    /** The number of readers, or -1 for an image that is being removed or replaced. */
    private final Map<ImageKey, Integer> counts = new HashMap<>();

    /** Returns what lets go. */
    synchronized Runnable read(ImageKey key) {
        if (counts.getOrDefault(key, 0) < 0) {
            throw conflict(key + " is being deleted or replaced");
        }
        counts.merge(key, 1, Integer::sum);
        return () -> release(key);
    }

    /** Returns what lets go. */
    synchronized Runnable doom(ImageKey key) {
        if (counts.putIfAbsent(key, -1) != null) {
            throw conflict(key + " is being copied or read; wait until that has ended");
        }
        return () -> release(key);
    }

    private synchronized void release(ImageKey key) {
        counts.computeIfPresent(key, (_, count) -> count > 1 ? count - 1 : null);
    }
}
