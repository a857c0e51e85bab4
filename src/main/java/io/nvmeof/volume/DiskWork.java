package io.nvmeof.volume;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ConfigException;
import io.nvmeof.events.LogText;
import io.nvmeof.reactor.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Runs the calls that can hang with a disk, away from the threads that must not. Each storage root has threads of its
 * own, so that one dead mount holds up no other.
 */
public final class DiskWork {
    /** How long a caller waits while none of its calls finishes. */
    public static final Duration PATIENCE = Duration.ofSeconds(15);

    private static final Logger LOG = Logger.getLogger(DiskWork.class);
    private static final int THREADS_PER_ROOT = 16;
    private static final Path ELSEWHERE = Path.of("");

    private final List<Path> roots;
    private final Duration patience;
    private final Map<Path, Executor> workers = new ConcurrentHashMap<>();

    /** How many calls on each path were given up on and have not ended. */
    private final Map<Path, Integer> overdue = new ConcurrentHashMap<>();

    public DiskWork(List<Path> roots, Duration patience) {
        this.roots = roots.stream()
                .sorted(Comparator.comparingInt(Path::getNameCount).reversed())
                .toList();
        this.patience = patience;
    }

    public Executor workersFor(Path path) {
        Path root = roots.stream().filter(path::startsWith).findFirst().orElse(ELSEWHERE);
        return workers.computeIfAbsent(root, _ -> Workers.upTo(THREADS_PER_ROOT, "nvmeof-disk"));
    }

    public <T> T call(Path path, Supplier<T> work) {
        AtomicReference<T> result = new AtomicReference<>();
        forEach(List.of(path), Function.identity(), _ -> result.set(work.get()));
        return requireNonNull(result.get());
    }

    /**
     * Works on all items side by side, and throws the failure of the first that had one. Items that have not begun by
     * then are skipped. After a refusal for lack of an answer, work may still be running.
     */
    public <T> void forEach(Collection<T> items, Function<T, Path> pathOf, Consumer<T> work) {
        for (T item : items) {
            if (overdue.containsKey(pathOf.apply(item))) {
                throw noAnswer(pathOf.apply(item));
            }
        }
        AtomicBoolean abandoned = new AtomicBoolean();
        List<T> ordered = List.copyOf(items);
        List<CompletableFuture<Void>> calls = new ArrayList<>();
        for (T item : ordered) {
            Runnable call = () -> {
                try {
                    if (!abandoned.get()) {
                        work.accept(item);
                    }
                } catch (RuntimeException e) {
                    abandoned.set(true);
                    throw e;
                }
            };
            calls.add(CompletableFuture.runAsync(call, workersFor(pathOf.apply(item))));
        }
        if (!Futures.awaitWhileProgressing(calls, patience)) {
            abandoned.set(true);
            refuseOverdue(ordered.stream().map(pathOf).toList(), calls);
        }
        calls.forEach(Futures::rethrow);
    }

    private void refuseOverdue(List<Path> paths, List<CompletableFuture<Void>> calls) {
        Path first = null;
        for (int i = 0; i < calls.size(); i++) {
            Path path = paths.get(i);
            if (!calls.get(i).isDone()) {
                first = first == null ? path : first;
                var _ = refuseUntil(calls.get(i), path);
            }
        }
        if (first != null) {
            throw noAnswer(first);
        }
    }

    /** Refuses new work on a path until {@code late} has ended, so that nothing overtakes it. The result ends after that. */
    CompletableFuture<Void> refuseUntil(CompletableFuture<Void> late, Path path) {
        overdue.merge(path, 1, Integer::sum);
        return late.whenComplete((_, _) -> overdue.computeIfPresent(path, (_, calls) -> calls == 1 ? null : calls - 1));
    }

    /** Starts to take back work on a path, which is refused to others until that has ended. */
    public CompletableFuture<Void> undo(Undo undo, Path path) {
        CompletableFuture<Void> undoing = CompletableFuture.runAsync(undo::run, workersFor(path))
                .exceptionally(failure -> {
                    LOG.warn(LogText.escape("Could not undo part of a refused change: " + failure.getMessage()));
                    return null;
                });
        return refuseUntil(undoing, path);
    }

    private static ConfigException noAnswer(Path path) {
        return new ConfigException(
                ConfigException.Kind.UNAVAILABLE,
                "the disk under " + ConfigException.quote(path.toString()) + " does not answer");
    }
}
