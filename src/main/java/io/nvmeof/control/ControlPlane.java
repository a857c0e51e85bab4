package io.nvmeof.control;

import static io.nvmeof.config.field.ConfigException.unavailable;

import io.nvmeof.audit.Actor;
import io.nvmeof.audit.AuditLog;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.KnownDisksFile;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.core.Target;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.drive.Claims;
import io.nvmeof.drive.DiskWork;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.Futures;
import io.nvmeof.drive.Handover;
import io.nvmeof.drive.Handover.KeptFile;
import io.nvmeof.drive.Provisioning;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.events.EventSink;
import io.nvmeof.pool.PoolChange;
import io.nvmeof.pool.Volumes;
import io.nvmeof.pool.image.Progress;
import io.nvmeof.reactor.Workers;
import io.nvmeof.transport.WantedListener;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The one way in which the configuration changes. A change is drafted and checked, its backends are made ready, it is
 * stored, and only then is it served; a failure before that leaves everything as it was. Changes run side by side up to
 * the storing, which alone takes the lock. Reading takes none.
 */
public final class ControlPlane {
    private static final Duration IN_FORCE_PATIENCE = Duration.ofSeconds(60);

    /** A change that is stored, and what its answer waits for. */
    private record Stored(
            Proposal change, CompletableFuture<Void> inForce, CompletableFuture<Void> revoked, Unsettled.Due due) {}

    private final ConfigStore store;
    private final Drives drives;
    private final Volumes volumes;
    private final Exports exports;
    private final KnownDiskRecords knownDisks;
    private final Function<List<WantedListener>, CompletableFuture<Void>> binder;
    private final BackendLimits limits;
    private final ChangeLog changeLog;
    private final AuditLog audit;
    private final CatalogPublisher catalog;
    private final ChangeRunner runner;
    private final Unsettled unsettled = new Unsettled();

    /** Whoever holds it waits for the state folder, and for no other disk. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private volatile Configuration configuration = Configuration.EMPTY;
    private volatile boolean listening;
    private volatile boolean closed;
    private CompletableFuture<Void> served = CompletableFuture.completedFuture(null);
    private CompletableFuture<Void> bound = CompletableFuture.completedFuture(null);

    public ControlPlane(
            StateFolder state,
            Drives drives,
            Target target,
            Function<List<WantedListener>, CompletableFuture<Void>> binder,
            EventSink events,
            BackendLimits limits) {
        this.drives = drives;
        this.binder = binder;
        this.limits = limits;
        store = new ConfigStore(state);
        volumes = new Volumes(drives, state, this::configuration, events);
        exports = new Exports(drives, state, target, events);
        knownDisks = new KnownDiskRecords(target.knownDisks(), new KnownDisksFile(state));
        changeLog = new ChangeLog(events);
        audit = new AuditLog(state, AuditLog.MOST_BYTES);
        catalog = new CatalogPublisher(target, exports);
        runner = new ChangeRunner(state::silence, catalog, Workers.upTo(ChangeRunner.THREADS, "nvmeof-change"));
    }

    public Configuration configuration() {
        return configuration;
    }

    public AuditLog audit() {
        return audit;
    }

    public Volumes volumes() {
        return volumes;
    }

    Exports exports() {
        return exports;
    }

    /** Whether the stored configuration is in force and the service is not stopping. */
    public boolean isRunning() {
        return listening && !closed;
    }

    /** Serves the stored configuration, with no listener yet. Returns whether there was one. */
    public boolean restore() {
        Optional<Configuration> stored = store.load();
        Configuration loaded = stored.orElse(Configuration.EMPTY);
        configuration =
                loaded.withPools(loaded.pools().withDefaultAt(drives.roots().defaultPool()));
        volumes.recover();
        drives.restore(configuration);
        exports.restore(configuration);
        served = catalog.publish(configuration).inForce();
        knownDisks.onRestored();
        if (stored.isPresent()) {
            // Otherwise the operator may have moved the store away, and be about to bring its namespaces back.
            exports.forgetOtherReservations();
        } else {
            changeLog.announceEmptyStart();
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

    /**
     * Returns once the edit is stored and in force, or throws {@link ConfigException}.
     *
     * @param edit runs again, under the lock, if another change comes first; only its first run may wait for a disk
     */
    public Outcome change(Actor actor, Set<ChangeOption> options, Consumer<Draft> edit) {
        return change(actor, options, edit, new Progress());
    }

    /** The same, for an edit that may have an image copied. */
    public Outcome change(Actor actor, Set<ChangeOption> options, Consumer<Draft> edit, Progress progress) {
        Proposal first = draft(edit);
        Set<ObjectKey> revokedHosts = options.contains(ChangeOption.DRY_RUN) ? Set.of() : first.revokedHosts();
        Claims claims = drives.claims();
        return runner.run(
                revokedHosts,
                () -> claims.run(claim -> attempt(actor, options, edit, first, claim, progress))
                        .get());
    }

    private Proposal draft(Consumer<Draft> edit) {
        if (closed) {
            throw unavailable("the target is stopping");
        }
        Draft draft = new Draft(configuration, Instant.now());
        edit.accept(draft);
        Proposal proposal = draft.finish();
        limits.check(proposal);
        return proposal;
    }

    @SuppressWarnings("ReferenceEquality")
    private Proposal upToDate(Proposal proposal, Proposal first, Consumer<Draft> edit) {
        if (proposal.before() == configuration && !closed) {
            return proposal;
        }
        Proposal later = draft(edit);
        // Later changes go past one that waits for a disk, and their callers have been told that they hold.
        if (!Disk.changedBy(first).isEmpty() || PoolChange.hasWork(first)) {
            Changes.refuseUndoing(first, later);
        }
        return later;
    }

    /** Returns the wait for the outcome, which needs no claim. */
    private Supplier<Outcome> attempt(
            Actor actor,
            Set<ChangeOption> options,
            Consumer<Draft> edit,
            Proposal first,
            Claims.Claim claim,
            Progress progress) {
        Proposal drafted = upToDate(first, first, edit);
        try (PoolChange images = PoolChange.prepare(volumes, claim, options, drafted, progress);
                Handover handover = Provisioning.prepare(drives, claim, options, images.complete(drafted))) {
            if (options.contains(ChangeOption.DRY_RUN)) {
                exports.pauseReservations(drafted).forEach(Runnable::run);
                Outcome outcome = new Outcome(handover.complete(images.complete(drafted)), List.of());
                return () -> outcome;
            }
            Stored stored;
            lock.lock();
            try {
                stored = commit(
                        actor, handover.complete(images.complete(upToDate(drafted, first, edit))), handover, options);
            } finally {
                lock.unlock();
            }
            List<KeptFile> kept = Stream.concat(handover.purge().stream(), images.settle().stream())
                    .toList();
            return () -> await(stored, kept);
        }
    }

    private Stored commit(Actor actor, Proposal change, Handover handover, Set<ChangeOption> options) {
        // Also for a repeated request, whose first copy may still be on its way.
        Unsettled.Due due = unsettled.of(change.mentions()::include);
        Configuration after = change.after();
        if (after.equals(change.before()) && ChangeOption.renewalIn(options).isEmpty()) {
            return new Stored(change, CompletableFuture.allOf(served, bound), catalog.allRevocations(), due);
        }
        List<Changes.Difference> differences = ChangeLog.differencesOf(change, options);
        audit.record(actor, differences, ChangeLog.wordsFor(options), () -> store(change, handover));
        CompletableFuture<Void> inForce = new CompletableFuture<>();
        for (NamespaceKey key : handover.commit(after, inForce, due::add)) {
            due.add(key, exports.replace(key, change.mentions().named().contains(key)));
        }
        CatalogPublisher.Publication publication = catalog.publish(after);
        served = publication.inForce().thenRun(() -> inForce.complete(null));
        configuration = after;
        if (listening && !change.before().listeners().equals(after.listeners())) {
            bound = bind(after);
        }
        changeLog.announce(differences);
        return new Stored(change, CompletableFuture.allOf(served, bound), publication.revoked(), due);
    }

    private void store(Proposal change, Handover handover) {
        List<Runnable> resumptions = exports.pauseReservations(change);
        try {
            if (handover.endsADrive()) {
                knownDisks.saveOrRefuse();
            }
            drives.ledger().stage(handover.records());
            saveDisks();
            save(change.after());
        } catch (RuntimeException | Error e) {
            drives.ledger().abort();
            resumptions.forEach(Runnable::run);
            throw e;
        }
    }

    private Outcome await(Stored stored, List<KeptFile> kept) {
        awaitInForce(stored.inForce);
        if (!Futures.await(stored.revoked, DiskWork.PATIENCE)) {
            throw unavailable("the configuration is stored, but a write that it forbids is still in a disk that does"
                    + " not answer, and may yet land; repeat the request until it succeeds");
        }
        stored.due.await();
        saveDisksIfPossible();
        return new Outcome(stored.change, kept);
    }

    /** Takes a storage root, and what is mounted in it, as the one in which files may be made. */
    public void adoptRoot(Actor actor, String root) {
        drives.adoptRoot(root);
        record(actor, new Changes.Change("adopt", "root", null, root, null));
        runner.run(Set.of(), () -> {
            saveDisks();
            return root;
        });
    }

    /** Puts into the audit log what is no change of the configuration. It refuses if the state folder does not answer. */
    public void record(Actor actor, Changes.Change deed) {
        runner.run(Set.of(), () -> {
            audit.record(actor, deed);
            return deed;
        });
    }

    /** Retries what is unavailable, and stores what was learned since the last change. Never waits for a change. */
    public void tend() {
        if (!isRunning()) {
            return;
        }
        exports.tend(configuration);
        drives.tend();
        catalog.followInterfaces();
        if (lock.tryLock()) {
            try {
                List<Disk> news = drives.news();
                if (!news.isEmpty()) {
                    Configuration after = Disk.noteIn(configuration, news);
                    save(after);
                    news.forEach(drives::follow);
                    configuration = after;
                }
                saveDisks();
            } finally {
                lock.unlock();
            }
        }
    }

    /** Refuses further changes. One that is under way is stored whole or not at all, however the process ends. */
    public void close() {
        closed = true;
    }

    /**
     * Writes for the last time.
     *
     * @param quiet whether no host can write any more, so that it can be noted how each disk is left
     */
    public void finish(boolean quiet) {
        if (quiet) {
            drives.sealAtStop();
            saveDisksIfPossible();
        }
        knownDisks.close();
    }

    private void save(Configuration after) {
        try {
            store.save(after);
        } catch (IOException e) {
            try {
                // If it was the folder's sync that failed, the new file is in place.
                store.save(configuration);
            } catch (IOException again) {
                e.addSuppressed(again);
            }
            throw notStored(e);
        }
    }

    private void saveDisks() {
        try {
            drives.ledger().save();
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

    private static ConfigException notStored(IOException cause) {
        return ConfigException.notStored(
                "cannot store the configuration, so nothing was changed: " + IoErrors.reason(cause));
    }

    private CompletableFuture<Void> bind(Configuration config) {
        return binder.apply(config.listeners().values().stream()
                .map(listener -> new WantedListener(
                        listener.name(),
                        listener.transport(),
                        listener.address(),
                        listener.port(),
                        listener.probePort(),
                        listener.tos()))
                .toList());
    }

    private static void awaitInForce(CompletableFuture<Void> future) {
        if (!Futures.await(future, IN_FORCE_PATIENCE) || future.isCompletedExceptionally()) {
            throw unavailable("the configuration is stored, but not in force yet; see /q/health/live");
        }
    }
}
