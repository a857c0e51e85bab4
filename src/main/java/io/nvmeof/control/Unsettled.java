package io.nvmeof.control;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.volume.DiskWork;
import io.nvmeof.volume.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The work on disks that stored changes have begun and not ended, such as the last writes to a deleted namespace. */
public final class Unsettled {
    private final Map<NamespaceKey, CompletableFuture<Void>> work = new ConcurrentHashMap<>();

    /** Returns the end of this and all earlier work for that namespace. */
    public CompletableFuture<Void> add(NamespaceKey key, CompletableFuture<Void> begun) {
        CompletableFuture<Void> all = work.merge(key, begun, CompletableFuture::allOf);
        var _ = all.whenComplete((_, _) -> work.remove(key, all));
        return all;
    }

    /** For a request that repeats an earlier one, and so has nothing of its own to wait for. */
    Map<NamespaceKey, CompletableFuture<Void>> of(Predicate<NamespaceKey> chosen) {
        Map<NamespaceKey, CompletableFuture<Void>> found = new HashMap<>(work);
        found.keySet().removeIf(chosen.negate());
        return found;
    }

    static void await(Map<NamespaceKey, CompletableFuture<Void>> due) {
        Futures.awaitWhileProgressing(List.copyOf(due.values()), DiskWork.PATIENCE);
        due.forEach((key, future) -> {
            if (!future.isDone()) {
                throw notInForce(
                        key,
                        "its disk does not answer, and earlier writes may yet land; repeat the request until it succeeds");
            }
            if (future.isCompletedExceptionally()) {
                throw notInForce(key, "the last step failed; see the events");
            }
        });
    }

    private static ConfigException notInForce(NamespaceKey key, String why) {
        return new ConfigException(
                ConfigException.Kind.UNAVAILABLE, "the change to " + key + " is stored, but not in force yet: " + why);
    }
}
