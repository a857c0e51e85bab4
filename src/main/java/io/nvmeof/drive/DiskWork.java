package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.quote;
import static io.nvmeof.config.field.ConfigException.unavailable;
import static java.util.Objects.requireNonNullElseGet;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.events.LogText;
import io.nvmeof.reactor.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs the calls that can hang with a disk, away from the threads that must not. Each storage root has threads of its
 * own, so that one dead mount holds up no other.
 */
public final class DiskWork {
    /** How long a caller waits while none of its calls finishes. */
    public static final Duration PATIENCE = Duration.ofSeconds(15);

    private static final Logger LOG = Logger.getLogger(DiskWork.class);
    static final int THREADS_PER_ROOT = 16;
    private static final Duration UNDO_PATIENCE = Duration.ofSeconds(2);

    private final List<Path> roots;
    private final Duration patience;
    private final Map<Path, Executor> workers = new ConcurrentHashMap<>();

    /** How many calls on each path were given up on and have not ended. */
    private final Map<Path, Integer> overdue = new ConcurrentHashMap<>();

    DiskWork(List<Path> roots, Duration patience) {
        this.roots = roots.stream()
                .sorted(Comparator.comparingInt(Path::getNameCount).reversed())
                .toList();
        this.patience = patience;
    }

    /** Paths outside the roots share threads, as does work that has no path, and as do the images of one of Ceph's pools. */
    public Executor workersFor(Path path) {
        Path root = roots.stream()
                .filter(path::startsWith)
                .findFirst()
                .orElse(requireNonNullElseGet(path.getRoot(), () -> path.getName(0)));
        return workers.computeIfAbsent(root, _ -> Workers.upTo(THREADS_PER_ROOT, "nvmeof-disk"));
    }

    public <T> T call(Path path, Supplier<T> work) {
        return map(List.of(path), Function.identity(), _ -> work.get()).getFirst();
    }

    public <T> void forEach(Collection<T> items, Function<T, Path> pathOf, Consumer<T> work) {
        map(items, pathOf, item -> {
            work.accept(item);
            return item;
        });
    }

    /**
     * Works on all items side by side, and throws the failure of the first that had one. Items that have not begun by
     * then are skipped. After a refusal for lack of an answer, work may still be running.
     */
    public <T, R> List<R> map(Collection<T> items, Function<T, Path> pathOf, Function<T, R> work) {
        for (T item : items) {
            if (overdue.containsKey(pathOf.apply(item))) {
                throw noAnswer(pathOf.apply(item));
            }
        }
        AtomicBoolean abandoned = new AtomicBoolean();
        Map<CompletableFuture<Optional<R>>, Path> calls = new LinkedHashMap<>();
        for (T item : items) {
            Supplier<Optional<R>> call = () -> {
                try {
                    return abandoned.get() ? Optional.empty() : Optional.of(work.apply(item));
                } catch (RuntimeException e) {
                    abandoned.set(true);
                    throw e;
                }
            };
            calls.put(CompletableFuture.supplyAsync(call, workersFor(pathOf.apply(item))), pathOf.apply(item));
        }
        List<Path> late = await(calls, patience);
        if (!late.isEmpty()) {
            abandoned.set(true);
            throw noAnswer(late.getFirst());
        }
        calls.keySet().forEach(Futures::rethrow);
        return calls.keySet().stream().map(call -> call.join().orElseThrow()).toList();
    }

    /** Takes back work, each part on its path, and waits a little for that. */
    void undo(Map<Undo, Path> undos) {
        Map<CompletableFuture<Void>, Path> calls = new HashMap<>();
        undos.forEach((undo, path) -> {
            if (undo.giveUp()) {
                calls.put(
                        CompletableFuture.runAsync(undo::run, workersFor(path)).exceptionally(DiskWork::warn), path);
            }
        });
        await(calls, UNDO_PATIENCE);
    }

    private static @Nullable Void warn(Throwable failure) {
        LOG.warn(LogText.escape("Could not undo part of a refused change: " + failure.getMessage()));
        return null;
    }

    /** Returns the paths of the calls that have not ended. Each is refused to new work until then, so that nothing overtakes. */
    private List<Path> await(Map<? extends CompletableFuture<?>, Path> calls, Duration longest) {
        Futures.awaitWhileProgressing(List.copyOf(calls.keySet()), longest);
        List<Path> late = new ArrayList<>();
        calls.forEach((call, path) -> {
            if (!call.isDone()) {
                late.add(path);
                overdue.merge(path, 1, Integer::sum);
                var _ = call.whenComplete((_, _) -> overdue.computeIfPresent(path, (_, n) -> n == 1 ? null : n - 1));
            }
        });
        return late;
    }

    private static ConfigException noAnswer(Path path) {
        return unavailable("the disk under " + quote(path.toString()) + " does not answer");
    }
}
