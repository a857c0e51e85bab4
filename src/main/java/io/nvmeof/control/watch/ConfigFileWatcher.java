package io.nvmeof.control.watch;

import io.nvmeof.audit.Actor;
import io.nvmeof.config.edit.FileDefinitions;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.ConfigFiles;
import io.nvmeof.config.format.FileStamp;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Outcome;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Leases;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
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

    private static final Duration STUCK_AFTER = Duration.ofSeconds(60);

    private final ConfigFiles files;
    private final ControlPlane control;
    private final EventSink events;
    private final FileWriters writers;
    private final Poller poller;
    private final QuietTime quiet = new QuietTime();
    private @Nullable List<FileStamp> lastTried;
    private int pollsSinceTry;
    private volatile @Nullable String problem;
    private volatile boolean stopped;

    public ConfigFileWatcher(ConfigFiles files, ControlPlane control, EventSink events) {
        this.files = files;
        this.control = control;
        this.events = events;
        writers = new FileWriters(files.paths(), Leases::writersOf);
        poller = new Poller("nvmeof-config-files", POLL, Clock.SYSTEM, this::poll);
    }

    /** Why the files, as they are now, are not in force, or may not be. */
    public Optional<String> problem() {
        Duration silence = poller.sinceProgress();
        if (silence.compareTo(STUCK_AFTER) > 0) {
            return Optional.of("the file watcher has made no progress for " + silence.toSeconds() + " s");
        }
        return Optional.ofNullable(problem);
    }

    /** What ended the watcher's thread. */
    public Optional<String> failure() {
        return poller.failure();
    }

    /** Returns why the files were refused. Those that are still being written are not refused, but left for later. */
    public Optional<String> apply() {
        List<FileStamp> stamps = files.stamps();
        // Half a YAML file is often valid, and defines half.
        Optional<Path> unfinished = writers.findUnfinished();
        if (writers.sawWrite()) {
            quiet.noteWrite();
        }
        unfinished.ifPresent(
                file -> report(file + " is still open for writing; it is applied once its writer closes it"));
        if (unfinished.isPresent() || quiet.expectsMore(stamps)) {
            lastTried = null;
            return Optional.empty();
        }
        lastTried = stamps;
        pollsSinceTry = 0;
        try {
            var specs = files.read();
            if (stamps.equals(files.stamps())) {
                putInForce(specs);
                quiet.applied(stamps);
            }
            return Optional.empty();
        } catch (ConfigException e) {
            report(e.getMessage());
            return Optional.of(e.getMessage());
        }
    }

    private void putInForce(SequencedMap<String, ConfigSpec> specs) {
        Outcome outcome = control.change(Actor.FILES, Set.of(), draft -> FileDefinitions.apply(draft, specs));
        outcome.change()
                .warnings()
                .forEach(warning -> events.emit(new Event(EventType.CONFIG_WARNING, subject(), warning)));
        if (!specs.isEmpty()) {
            events.emit(new Event(EventType.CONFIG_FILE_APPLIED, subject(), "the configuration files are in force"));
        }
        problem = null;
    }

    private void report(String newProblem) {
        if (!newProblem.equals(problem) && !stopped) {
            events.emit(new Event(EventType.CONFIG_FILE_REFUSED, subject(), newProblem));
        }
        problem = newProblem;
    }

    private String subject() {
        return files.paths().isEmpty()
                ? "NVMEOF_CONFIG_FILE"
                : files.paths().stream().map(Path::toString).collect(Collectors.joining(","));
    }

    public void start() {
        if (!files.paths().isEmpty()) {
            poller.start();
        }
    }

    public void stop() {
        stopped = true;
        poller.stop();
    }

    /** Waits until the files have been still for one poll, so that several which change together come together. */
    public void poll() {
        try {
            writers.follow();
            List<FileStamp> seen = files.stamps();
            if (quiet.isStill(seen)
                    && (!seen.equals(lastTried) || (problem != null && ++pollsSinceTry >= POLLS_PER_RETRY))) {
                var _ = apply();
            }
        } catch (RuntimeException | Error e) {
            problem = "the target failed unexpectedly; its log has the cause";
            LOG.error("Could not apply the configuration files", e);
        }
    }
}
