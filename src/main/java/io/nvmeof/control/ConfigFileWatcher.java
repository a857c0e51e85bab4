package io.nvmeof.control;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.ConfigFiles;
import io.nvmeof.config.FileDefinitions;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Applies the configuration files at start and when they change. A refused file leaves all as it was. */
@Singleton
public final class ConfigFileWatcher {
    private static final Logger LOG = Logger.getLogger(ConfigFileWatcher.class);
    private static final Duration POLL = Duration.ofMillis(500);

    /** A refused file is tried again, since its cause may lie outside it, such as a device that comes late. */
    private static final int POLLS_PER_RETRY = 20;

    private final ConfigFiles files;
    private final ControlPlane control;
    private final EventSink events;
    private @Nullable Object lastSeen;
    private @Nullable Object lastTried;
    private int pollsSinceTry;
    private volatile @Nullable String problem;
    private volatile boolean stopped;

    ConfigFileWatcher(ConfigFiles files, ControlPlane control, EventSink events) {
        this.files = files;
        this.control = control;
        this.events = events;
    }

    /** Why the files, as they are now, are not in force. */
    public Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    void apply() {
        lastTried = files.stamp();
        pollsSinceTry = 0;
        try {
            var specs = files.read();
            Outcome outcome = control.change(Set.of(), draft -> FileDefinitions.apply(draft, specs));
            outcome.warnings().forEach(warning -> events.emit(new Event(EventType.CONFIG_WARNING, subject(), warning)));
            if (!specs.isEmpty()) {
                events.emit(
                        new Event(EventType.CONFIG_FILE_APPLIED, subject(), "the configuration files are in force"));
            }
            problem = null;
        } catch (ConfigException e) {
            if (!e.getMessage().equals(problem) && !stopped) {
                events.emit(new Event(EventType.CONFIG_FILE_REFUSED, subject(), e.getMessage()));
            }
            problem = e.getMessage();
        }
    }

    private String subject() {
        return files.paths().isEmpty()
                ? "NVMEOF_CONFIG_FILE"
                : files.paths().stream().map(Path::toString).collect(Collectors.joining(","));
    }

    void start() {
        if (!files.paths().isEmpty()) {
            Thread.ofPlatform().name("nvmeof-config-files").daemon().start(this::run);
        }
    }

    void stop() {
        stopped = true;
    }

    private void run() {
        while (!stopped) {
            try {
                Thread.sleep(POLL);
                poll();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            } catch (RuntimeException | Error e) {
                LOG.error("Could not apply the configuration files", e);
                problem = "the target failed unexpectedly; its log has the cause";
            }
        }
    }

    /** Waits until the files have been still for one poll: half a YAML file is often valid, and defines half. */
    private void poll() {
        Object seen = files.stamp();
        boolean still = seen.equals(lastSeen);
        lastSeen = seen;
        if (still && (!seen.equals(lastTried) || (problem != null && ++pollsSinceTry >= POLLS_PER_RETRY))) {
            apply();
        }
    }
}
