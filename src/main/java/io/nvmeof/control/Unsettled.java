package io.nvmeof.control;

import static io.nvmeof.config.field.ConfigException.unavailable;

import io.nvmeof.config.NamespaceKey;
import io.nvmeof.drive.DiskWork;
import io.nvmeof.drive.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/** The work on disks that stored changes have begun and not ended, such as the last writes to a deleted namespace. */
final class Unsettled {
    private final Map<NamespaceKey, CompletableFuture<Void>> work = new ConcurrentHashMap<>();

    /** Starts with earlier work, for a request that repeats another and so has nothing of its own to wait for. */
    Due of(Predicate<NamespaceKey> chosen) {
        Due due = new Due();
        due.parts.keySet().removeIf(chosen.negate());
        return due;
    }

    /** What one request waits for. */
    final class Due {
        private final Map<NamespaceKey, CompletableFuture<Void>> parts = new HashMap<>(work);

        void add(NamespaceKey key, CompletableFuture<Void> begun) {
            CompletableFuture<Void> all = work.merge(key, begun, CompletableFuture::allOf);
            var _ = all.whenComplete((_, _) -> work.remove(key, all));
            parts.merge(key, all, CompletableFuture::allOf);
        }

        void await() {
            Futures.awaitWhileProgressing(List.copyOf(parts.values()), DiskWork.PATIENCE);
            parts.forEach((key, part) -> {
                if (part.state() != Future.State.SUCCESS) {
                    String why = part.isDone()
                            ? "the last step failed; see the events"
                            : "its disk does not answer, and earlier writes may yet land; repeat the request until it succeeds";
                    throw unavailable("the change to " + key + " is stored, but not in force yet: " + why);
                }
            });
        }
    }
}
