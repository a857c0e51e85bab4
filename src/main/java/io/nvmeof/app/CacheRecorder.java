package io.nvmeof.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.events.LogText;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Has the launcher record the cache that it did not find, once the hosts are served and with processor time to spare. */
final class CacheRecorder {
    private static final Logger LOG = Logger.getLogger(CacheRecorder.class);

    /** A recording takes up to a quarter of this, which a smaller container may need for its hosts. */
    private static final long LEAST_MEMORY_BYTES = 2L << 30;

    /** The rest of the start, and the hosts' reconnects, come first. */
    private static final Duration DELAY = Duration.ofSeconds(3);

    private @Nullable Process recording;
    private boolean stopped;

    void start() {
        String launcher = System.getProperty("nvmeof.cache.recorder");
        if (launcher != null && Settings.Resources.detect().memoryBytes() >= LEAST_MEMORY_BYTES) {
            Thread.ofPlatform().name("nvmeof-cache").daemon().start(() -> record(launcher));
        }
    }

    private void record(String launcher) {
        try {
            Thread.sleep(DELAY);
            Process process;
            synchronized (this) {
                if (stopped) {
                    return;
                }
                process = new ProcessBuilder("nice", "-n", "19", launcher, "--record-cache")
                        .redirectErrorStream(true)
                        .start();
                recording = process;
            }
            String said = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            report(
                    process.waitFor() == 0
                            ? "Recorded the cache that shortens the next start"
                            : "The next start has no cache: " + said);
        } catch (IOException | InterruptedException e) {
            report("The next start has no cache: " + e.getMessage());
        }
    }

    private synchronized void report(String outcome) {
        if (!stopped) {
            LOG.info(LogText.escape(outcome));
        }
    }

    synchronized void stop() {
        stopped = true;
        if (recording != null) {
            List<ProcessHandle> helpers = recording.descendants().toList();
            recording.destroy();
            helpers.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
