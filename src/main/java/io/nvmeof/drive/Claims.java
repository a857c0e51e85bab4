package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.unavailable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Keeps changes that run side by side off each other's namespaces, identities and backends. A change may have a name only
 * if no other has had it since this one began, so all that it has read about it is still true. Else it starts again.
 */
public final class Claims {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Set<Claim> running = new HashSet<>();

    /** Runs a change, as often as it takes. The change must take back its own work when it is ended by an exception. */
    public <T> T run(Function<Claim, T> change) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        // A new try starts with all that the earlier ones needed, or two changes could stop each other again and again.
        Set<Object> needed = new HashSet<>();
        CompletableFuture<Void> rival;
        do {
            Claim claim = begin();
            try {
                claim.take(needed);
                return change.apply(claim);
            } catch (Contended e) {
                needed.addAll(claim.names);
                needed.addAll(e.names);
                rival = e.rival;
            } finally {
                end(claim);
            }
        } while (Futures.await(rival, Duration.ofNanos(deadline - System.nanoTime())) && System.nanoTime() < deadline);
        throw unavailable("earlier changes are still under way");
    }

    private synchronized Claim begin() {
        Claim claim = new Claim();
        claim.overlapping.addAll(running);
        running.forEach(other -> other.overlapping.add(claim));
        running.add(claim);
        return claim;
    }

    private synchronized void end(Claim claim) {
        running.remove(claim);
        claim.overlapping.clear();
        claim.ended.complete(null);
    }

    synchronized boolean isTaken(Object name) {
        return running.stream().anyMatch(claim -> claim.names.contains(name));
    }

    /** What one try of a change has taken. */
    public final class Claim {
        private final Set<Object> names = new HashSet<>();
        private final List<Claim> overlapping = new ArrayList<>();
        private final CompletableFuture<Void> ended = new CompletableFuture<>();

        /** Takes all of them, or ends this try. */
        public void take(Collection<?> wanted) {
            Set<Object> more = new HashSet<>(wanted);
            synchronized (Claims.this) {
                for (Claim other : overlapping) {
                    if (other.names.stream().anyMatch(more::contains)) {
                        throw new Contended(more, other.ended);
                    }
                }
                names.addAll(more);
            }
        }
    }

    /** Ends a try that another change has made obsolete. */
    public static RuntimeException overtaken() {
        return new Contended(Set.of(), CompletableFuture.completedFuture(null));
    }

    private static final class Contended extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient Set<Object> names;
        private final transient CompletableFuture<Void> rival;

        Contended(Set<Object> names, CompletableFuture<Void> rival) {
            this.names = names;
            this.rival = rival;
        }
    }
}
