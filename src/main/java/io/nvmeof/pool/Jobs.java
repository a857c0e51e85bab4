package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.drive.DiskWork;
import io.nvmeof.drive.Futures;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.pool.image.Progress;
import io.nvmeof.reactor.Workers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Copies that may outlast the request which began them. None is stored: after a crash, each is whole or has never been. */
public final class Jobs {
    public static final int MOST_RUNNING = 32;
    private static final int MOST_FAILED = 256;

    /** How long a request waits for a copy that is under way. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** @param request what was asked for, so that a repeated request can be told from another */
    public record Job(List<ImageKey> keys, Record request, Progress progress, CompletableFuture<Void> done) {
        public PoolSurvey.OfImage describe(PoolSurvey.OfImage image) {
            return done.isCompletedExceptionally()
                    ? image.during("failed", done.exceptionNow().getMessage(), null)
                    : image.during(
                            "copying", null, new PoolSurvey.Copied(progress.copiedBytes(), progress.totalBytes()));
        }
    }

    private final EventSink events;
    private final Executor threads = Workers.upTo(MOST_RUNNING, "nvmeof-job");

    /** Those that run, and those that failed after their request was answered. */
    private final SequencedMap<ImageKey, Job> jobs = new LinkedHashMap<>();

    public Jobs(EventSink events) {
        this.events = events;
    }

    public synchronized Map<ImageKey, Job> all() {
        return Map.copyOf(jobs);
    }

    public synchronized Optional<Job> running(ImageKey key) {
        return Optional.ofNullable(jobs.get(key)).filter(job -> !job.done.isDone());
    }

    /** Returns whether it has finished. If it has not, it is settled by now which data it will have. */
    public boolean run(List<ImageKey> keys, Record request, Consumer<Progress> work) {
        Job job = begin(keys, request, work);
        if (!Futures.await(
                CompletableFuture.anyOf(job.done, job.progress.underWay()), DiskWork.PATIENCE.multipliedBy(2))) {
            job.progress.cancel();
            throw ConfigException.unavailable("the copy could not begin, as a disk does not answer");
        }
        if (!Futures.await(job.done, PATIENCE)) {
            var _ = job.done.exceptionally(failure -> {
                events.emit(new Event(
                        EventType.VOLUME_ERROR,
                        keys.getFirst().label(),
                        "its copy has failed: " + failure.getMessage()));
                return null;
            });
            return false;
        }
        forget(job);
        Futures.rethrow(job.done);
        return true;
    }

    private synchronized Job begin(List<ImageKey> keys, Record request, Consumer<Progress> work) {
        for (ImageKey key : keys) {
            Optional<Job> running = running(key);
            if (running.isPresent()) {
                return running.filter(job -> job.keys.equals(keys) && job.request.equals(request))
                        .orElseThrow(() -> busy(key));
            }
        }
        if (jobs.values().stream().filter(job -> !job.done.isDone()).distinct().count() >= MOST_RUNNING) {
            throw ConfigException.unavailable(MOST_RUNNING + " snapshots, clones and rollbacks are under way already");
        }
        List<Job> failed =
                jobs.values().stream().filter(job -> job.done.isDone()).toList();
        failed.stream().limit(Math.max(0, failed.size() - MOST_FAILED)).forEach(this::forget);
        Job job = new Job(keys, request, new Progress(), new CompletableFuture<>());
        keys.forEach(key -> jobs.put(key, job));
        threads.execute(() -> {
            try {
                work.accept(job.progress);
                forget(job);
                job.done.complete(null);
            } catch (RuntimeException | Error e) {
                job.done.completeExceptionally(e);
            }
        });
        return job;
    }

    public static ConfigException busy(ImageKey key) {
        return conflict(key + " is still being copied; wait until it is ready");
    }

    /** Stops an image's job and those of its snapshots, and forgets them. */
    public void cancel(ImageKey key) {
        List<Job> chosen = all().entrySet().stream()
                .filter(each ->
                        each.getKey().equals(key) || each.getKey().ofVolume().equals(key))
                .map(Map.Entry::getValue)
                .toList();
        chosen.forEach(job -> job.progress.cancel());
        for (Job job : chosen) {
            if (!Futures.await(job.done, DiskWork.PATIENCE)) {
                throw ConfigException.unavailable("the copy for " + key + " has not stopped yet");
            }
            forget(job);
        }
    }

    /** Forgets that an image's job has failed. */
    public synchronized void clear(ImageKey key) {
        jobs.computeIfPresent(key, (_, job) -> job.done.isDone() ? null : job);
    }

    private synchronized void forget(Job job) {
        job.keys.forEach(key -> jobs.remove(key, job));
    }
}
