package io.nvmeof.core;

import io.nvmeof.core.catalog.Catalog;
import io.nvmeof.core.catalog.KnownDisks;
import io.nvmeof.core.catalog.Portal;
import io.nvmeof.core.catalog.Referral;
import io.nvmeof.core.catalog.Revocation;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.counters.TrafficSum;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceDefinition;
import io.nvmeof.core.namespace.NamespaceFlush;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.core.namespace.ScratchPools;
import io.nvmeof.events.EventSink;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.reactor.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The NVMe side of the service, as the control plane sees it. One thread at a time changes it; any may read. */
public final class Target {
    private final Reactors reactors;
    private final EventSink events;
    private final String version;
    private final Executor cryptography;
    private final Namespace.Context namespaceContext;
    private final CommandSet.All commands;
    private final Controllers controllers = new Controllers();
    private final KnownDisks knownDisks = new KnownDisks();
    private final WaitingQueues waitingQueues = new WaitingQueues();
    private final TrafficSum rdmaTraffic = new TrafficSum();
    private final TrafficSum tcpTraffic = new TrafficSum();
    private final long startNanos = System.nanoTime();
    private final List<CompletableFuture<Void>> revocations = new ArrayList<>();

    private CompletableFuture<Void> lastRevocation = CompletableFuture.completedFuture(null);
    private volatile Catalog catalog = new Catalog();
    private volatile boolean draining;

    /** @param version shown to hosts as the firmware revision, which holds eight characters */
    public Target(Reactors reactors, CommandSet.All commands, EventSink events, String version) {
        // A queue has one step waiting at most, so the limits on queues bound the backlog.
        this(
                reactors,
                commands,
                events,
                version,
                Workers.upTo(Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 4), "authentication"));
    }

    /** @param cryptography runs the steps of authentication, which are too slow for a reactor */
    public Target(Reactors reactors, CommandSet.All commands, EventSink events, String version, Executor cryptography) {
        this.cryptography = cryptography;
        this.commands = commands;
        namespaceContext = new Namespace.Context(
                reactors, events, new ScratchPools(reactors.all().size()), this::announceChange);
        this.reactors = reactors;
        this.events = events;
        this.version = version;
    }

    /** Makes a namespace that is unavailable until a store is attached, and that hosts see once it is applied. */
    public Namespace newNamespace(NamespaceDefinition definition, Reservations reservations) {
        var namespace = new Namespace(namespaceContext, definition, reservations);
        knownDisks.served(namespace.naming());
        return namespace;
    }

    public KnownDisks knownDisks() {
        return knownDisks;
    }

    /**
     * Serves exactly these. Controllers that are no longer allowed end, and the others are told what has changed. Once
     * the future completes, no command starts under the old rules. It does not wait for any disk.
     *
     * @param referrals the other discovery services that the discovery log names
     */
    public CompletableFuture<Void> apply(
            Collection<Subsystem> subsystems, Collection<Portal> portals, List<Referral> referrals) {
        Catalog before = catalog;
        catalog = new Catalog(before, subsystems, portals, referrals);
        // After the write above: a controller that this misses has read the new catalog itself.
        for (Controller controller : controllers.all()) {
            controller.reactor().execute(controller.view()::follow);
        }
        // The second round is behind the messages that the first sent to I/O queues.
        CompletableFuture<Void> followed = reactors.onEach(_ -> {}).thenCompose(_ -> reactors.onEach(_ -> {}));
        var revocation = new Revocation(before, catalog);
        lastRevocation = followed.thenCompose(_ -> revocation.awaitWrites());
        revocations.removeIf(CompletableFuture::isDone);
        revocations.add(lastRevocation);
        return followed;
    }

    /** Completes once the writes that the last {@link #apply} forbade have left their stores, which a hung disk prevents. */
    public CompletableFuture<Void> lastRevocation() {
        return lastRevocation;
    }

    /** The same for every change so far. */
    public CompletableFuture<Void> allRevocations() {
        return CompletableFuture.allOf(revocations.toArray(CompletableFuture[]::new));
    }

    public TrafficSum trafficOf(TransportType transport) {
        return transport == TransportType.TCP ? tcpTraffic : rdmaTraffic;
    }

    /** Oldest first. */
    public List<ControllerStatus> controllers() {
        return controllers.all().stream()
                .filter(Controller::isAdmitted)
                .map(Controller::status)
                .sorted(Comparator.comparingLong(ControllerStatus::id))
                .toList();
    }

    /** Ends a controller, if there is one with this {@link ControllerStatus#id()}. Its host will usually reconnect. */
    public CompletableFuture<Void> disconnect(long id) {
        return controllers.all().stream()
                .filter(controller -> controller.connectionId() == id)
                .findAny()
                .map(controller -> controller.reactor().submit(() -> controller.end("dropped by an operator")))
                .orElseGet(() -> CompletableFuture.completedFuture(null));
    }

    /**
     * For a clean stop: starts no more I/O, lets what has reached storage finish, and flushes every namespace. Commands
     * that come later get no answer, so hosts send them again after they reconnect. A hung disk hangs the future.
     *
     * @return whether every flush succeeded
     */
    public CompletableFuture<Boolean> drain() {
        draining = true;
        List<Namespace> namespaces = catalog.subsystems().stream()
                .flatMap(subsystem -> subsystem.namespaces().all().stream())
                .toList();
        var flushed = new CompletableFuture<Boolean>();
        Reactor flusher = reactors.all().getFirst();
        return CompletableFuture.allOf(
                        namespaces.stream().map(Namespace::quiesce).toArray(CompletableFuture[]::new))
                .thenCompose(_ -> flusher.submit(() -> NamespaceFlush.all(flusher, namespaces, flushed::complete)))
                .thenCompose(_ -> flushed);
    }

    private void announceChange(Namespace namespace) {
        for (Controller controller : controllers.of(namespace.definition().subsystemNqn())) {
            controller.reactor().execute(() -> controller.view().namespaceChanged(namespace));
        }
    }

    public EventSink events() {
        return events;
    }

    Executor cryptography() {
        return cryptography;
    }

    public CommandSet.All commands() {
        return commands;
    }

    public String version() {
        return version;
    }

    public Duration uptime() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    public Controllers registry() {
        return controllers;
    }

    public WaitingQueues waitingQueues() {
        return waitingQueues;
    }

    public Catalog catalog() {
        return catalog;
    }

    boolean isDraining() {
        return draining;
    }
}
