package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendType;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.IoErrors;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.core.Target;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.transport.WantedListener;
import io.nvmeof.volume.BackendLimits;
import io.nvmeof.volume.ChangeOption;
import io.nvmeof.volume.DiskWork;
import io.nvmeof.volume.Futures;
import io.nvmeof.volume.Provisioning;
import io.nvmeof.volume.Volumes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The one way in which the configuration changes. A change is drafted and checked, its backends are made ready, it is
 * stored, and only then is it served; a failure before that leaves everything as it was. Changes run one at a time, and
 * reading takes no lock.
 */
public final class ControlPlane {
    private static final Duration QUEUE_PATIENCE = Duration.ofSeconds(60);
    private static final Duration IN_FORCE_PATIENCE = Duration.ofSeconds(60);

    private final ConfigStore store;
    private final Volumes volumes;
    private final Target target;
    private final KnownDiskRecords knownDisks;
    private final Function<List<WantedListener>, CompletableFuture<Void>> binder;
    private final EventSink events;
    private final ChangeLog changeLog;
    private final long memoryBackendBytes;
    private final BackendLimits backendLimit;
    private final ReentrantLock lock = new ReentrantLock(true);

    private volatile Configuration configuration = Configuration.EMPTY;
    private volatile boolean listening;
    private volatile boolean closed;
    private CompletableFuture<Void> served = CompletableFuture.completedFuture(null);
    private CompletableFuture<Void> bound = CompletableFuture.completedFuture(null);

    public ControlPlane(
            ConfigStore store,
            Volumes volumes,
            Target target,
            KnownDiskRecords knownDisks,
            Function<List<WantedListener>, CompletableFuture<Void>> binder,
            EventSink events,
            long memoryBackendBytes,
            BackendLimits backendLimit) {
        this.store = store;
        this.volumes = volumes;
        this.target = target;
        this.knownDisks = knownDisks;
        this.binder = binder;
        this.events = events;
        changeLog = new ChangeLog(events);
        this.memoryBackendBytes = memoryBackendBytes;
        this.backendLimit = backendLimit;
    }

    public Configuration configuration() {
        return configuration;
    }

    /** Whether the stored configuration is in force and the service is not stopping. */
    public boolean isRunning() {
        return listening && !closed;
    }

    /** Serves the stored configuration, with no listener yet. Returns whether there was one. */
    public boolean restore() {
        Optional<Configuration> stored = store.load();
        configuration = stored.orElse(Configuration.EMPTY);
        served = volumes.restore(configuration);
        knownDisks.onRestored();
        if (stored.isPresent()) {
            // Otherwise the operator may have moved the store away, and be about to bring its namespaces back.
            volumes.forgetOtherReservations();
        } else {
            events.emit(
                    new Event(
                            EventType.CONFIG_WARNING,
                            "state",
                            "the target starts with no stored state; if it had some, stop it and mount or restore NVMEOF_STATE_DIR"));
        }
        saveDisksIfPossible();
        return stored.isPresent();
    }

    /** Comes last in a start: a host that is refused while it reconnects deletes its disk. */
    public void listen() {
        awaitInForce(served);
        bound = bind(configuration);
        awaitInForce(bound);
        listening = true;
    }

    /** Returns once the edit is stored and in force, or throws {@link ConfigException}. */
    public Outcome change(Set<ChangeOption> options, Consumer<Draft> edit) {
        Outcome outcome;
        CompletableFuture<Void> inForce;
        CompletableFuture<Void> revoked;
        Map<NamespaceKey, CompletableFuture<Void>> settled = new HashMap<>();
        acquire();
        try {
            Draft draft = new Draft(configuration, Instant.now());
            edit.accept(draft);
            Configuration after = draft.finish();
            boolean changes = !after.equals(draft.before())
                    || ChangeOption.renewalIn(options).isPresent();
            if (!options.contains(ChangeOption.DRY_RUN)) {
                settled.putAll(volumes.unsettled().of(draft.mentions()::include));
            }
            outcome = changes
                    ? apply(draft, after, options, settled)
                    : new Outcome(draft.before(), after, draft.warnings(), List.of());
            // Also for a repeated request, whose first copy may still be on its way.
            inForce = CompletableFuture.allOf(served, bound);
            revoked = changes ? target.lastRevocation() : target.allRevocations();
        } finally {
            lock.unlock();
        }
        awaitInForce(inForce);
        if (!options.contains(ChangeOption.DRY_RUN) && !Futures.await(revoked, DiskWork.PATIENCE)) {
            throw unavailable("the configuration is stored, but a write that it forbids is still in a disk that does"
                    + " not answer, and may yet land; repeat the request until it succeeds");
        }
        Unsettled.await(settled);
        saveDisksIfPossible();
        return outcome;
    }

    /** Takes a storage root, and what is mounted in it, as the one in which files may be made. */
    public void adoptRoot(String root) {
        acquire();
        try {
            volumes.adoptRoot(root);
            saveDisks();
        } finally {
            lock.unlock();
        }
    }

    private Outcome apply(
            Draft draft,
            Configuration drafted,
            Set<ChangeOption> options,
            Map<NamespaceKey, CompletableFuture<Void>> settled) {
        Configuration before = draft.before();
        checkMemory(before, drafted);
        backendLimit.check(before, drafted);
        Provisioning provisioning = volumes.provision(options, draft.mentions());
        List<String> warnings = new ArrayList<>(draft.warnings());
        Configuration after;
        boolean stored = false;
        try {
            after = provisioning.prepare(before, drafted);
            warnings.addAll(provisioning.warnings());
            if (options.contains(ChangeOption.DRY_RUN)) {
                return new Outcome(before, after, warnings, List.of());
            }
            if (!provisioning.leaving().isEmpty()) {
                knownDisks.saveOrRefuse();
            }
            provisioning.stageRecords();
            saveDisks();
            save(before, after);
            stored = true;
        } finally {
            if (!stored) {
                provisioning.abort();
            }
        }
        Volumes.Commit commit = volumes.commit(provisioning, after);
        configuration = after;
        served = commit.inForce();
        settled.putAll(commit.settled());
        if (listening && !before.listeners().equals(after.listeners())) {
            bound = bind(after);
        }
        changeLog.announce(Changes.between(before, after));
        ChangeOption.renewalIn(options)
                .ifPresent(
                        renewal -> changeLog.announce(renewal, draft.mentions().named()));
        return new Outcome(before, after, warnings, provisioning.purge());
    }

    private void saveDisks() {
        try {
            volumes.identities().ledger().save();
        } catch (IOException e) {
            throw notStored(e);
        }
    }

    private void saveDisksIfPossible() {
        try {
            saveDisks();
        } catch (ConfigException retriedByUpkeep) {
            // The record is then a little behind, as it is after a crash.
        }
    }

    private ConfigException notStored(IOException cause) {
        return new ConfigException(
                ConfigException.Kind.NOT_STORED,
                "cannot store the configuration, so nothing was changed: " + IoErrors.reason(cause));
    }

    private void save(Configuration before, Configuration after) {
        try {
            store.save(after);
        } catch (IOException e) {
            try {
                // If it was the folder's sync that failed, the new file is in place.
                store.save(before);
            } catch (IOException again) {
                e.addSuppressed(again);
            }
            throw notStored(e);
        }
    }

    private void checkMemory(Configuration before, Configuration after) {
        if (Changes.ofNamespaces(before, after).stream()
                .noneMatch(change ->
                        change.after() != null && change.after().backend().type() == BackendType.MEMORY)) {
            return;
        }
        long wanted = after.memoryBytes();
        if (wanted > memoryBackendBytes && wanted > before.memoryBytes()) {
            throw ConfigException.conflict("memory backends would hold " + wanted
                    + " bytes in all; NVMEOF_MEMORY_BACKEND_LIMIT is " + memoryBackendBytes);
        }
    }

    private CompletableFuture<Void> bind(Configuration config) {
        return binder.apply(config.listeners().values().stream()
                .map(listener -> new WantedListener(
                        listener.name(), listener.address(), listener.port(), listener.probePort(), listener.tos()))
                .toList());
    }

    /** Retries what is unavailable, and stores what was learned since the last change. Never waits for a change. */
    public void tend() {
        if (!isRunning() || !lock.tryLock()) {
            return;
        }
        try {
            volumes.tend();
            volumes.followInterfaces(configuration);
            Map<NamespaceKey, NamespaceConfig> news = volumes.news();
            if (!news.isEmpty()) {
                Configuration after = configuration.withNamespaces(news);
                save(configuration, after);
                news.forEach(
                        (key, namespace) -> requireNonNull(volumes.get(key)).update(namespace));
                news.forEach(volumes.identities()::follow);
                configuration = after;
            }
            saveDisks();
        } finally {
            lock.unlock();
        }
    }

    /** Refuses further changes. One that is under way is stored whole or not at all, however the process ends. */
    public void close() {
        closed = true;
    }

    /** Once no host can write any more. */
    public void sealDisks() {
        volumes.sealAtStop();
        saveDisksIfPossible();
    }

    private void acquire() {
        try {
            if (closed || !lock.tryLock(QUEUE_PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
                throw unavailable(closed ? "the target is stopping" : "earlier changes are still under way");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unavailable("the target is stopping");
        }
    }

    private static void awaitInForce(CompletableFuture<Void> future) {
        if (!Futures.await(future, IN_FORCE_PATIENCE) || future.isCompletedExceptionally()) {
            throw unavailable("the configuration is stored, but not in force yet; see /q/health/live");
        }
    }

    private static ConfigException unavailable(String problem) {
        return new ConfigException(ConfigException.Kind.UNAVAILABLE, problem);
    }
}
