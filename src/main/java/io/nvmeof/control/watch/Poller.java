package io.nvmeof.control.watch;

import io.nvmeof.sys.Clock;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A thread that repeats one step, and can say whether it still does. */
final class Poller {
    private final Thread thread;
    private final Duration pause;
    private final Clock clock;
    private final Runnable step;
    private volatile long lastProgressNanos;
    private volatile boolean running;
    private volatile @Nullable Throwable end;

    Poller(String name, Duration pause, Clock clock, Runnable step) {
        this.pause = pause;
        this.clock = clock;
        this.step = step;
        thread = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
    }

    void start() {
        lastProgressNanos = clock.nanos();
        running = true;
        thread.start();
    }

    void stop() {
        running = false;
    }

    /** Zero unless it should be running. */
    Duration sinceProgress() {
        return running ? Duration.ofNanos(clock.nanos() - lastProgressNanos) : Duration.ZERO;
    }

    /** What ended the thread, if it was not stopped. */
    Optional<String> failure() {
        return Optional.ofNullable(end).map(cause -> cause.getClass().getSimpleName());
    }

    private void run() {
        try {
            for (Thread.sleep(pause); running; Thread.sleep(pause)) {
                step.run();
                lastProgressNanos = clock.nanos();
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            end = e;
        }
    }
}
