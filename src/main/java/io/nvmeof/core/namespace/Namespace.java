package io.nvmeof.core.namespace;

import io.nvmeof.core.counters.IoCounters;
import io.nvmeof.events.EventSink;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.WriteGuard;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A disk as hosts see it. It outlives its store: without one it stays listed, and answers with a status that hosts
 * retry. The control plane calls the public methods, one thread at a time.
 */
public final class Namespace {
    /**
     * What all namespaces work with.
     *
     * @param onChange hears that one has grown, or has gained or lost its store
     */
    public record Context(Reactors reactors, EventSink events, ScratchPools scratch, Consumer<Namespace> onChange) {}

    private final Context context;
    private final NamespaceDefinition definition;
    private final Reservations reservations;
    private final Naming naming;
    private final int blockShift;
    private final AtomicReferenceArray<@Nullable NamespaceLane> lanes;
    private final WriteFences fences = new WriteFences(this);

    private volatile @Nullable BlockStore store;
    private volatile long blocks;

    private volatile boolean writeProtected;

    public Namespace(Context context, NamespaceDefinition definition, Reservations reservations) {
        this.reservations = reservations;
        this.context = context;
        this.definition = definition;
        naming = Naming.of(definition);
        blockShift = Integer.numberOfTrailingZeros(definition.blockBytes());
        blocks = definition.knownSizeBytes() >> blockShift;
        writeProtected = definition.readOnly();
        lanes = new AtomicReferenceArray<>(context.reactors().all().size());
    }

    public NamespaceDefinition definition() {
        return definition;
    }

    public int id() {
        return definition.id();
    }

    public long sizeBytes() {
        return blocks << blockShift;
    }

    /** Starts to serve from a store, which the caller still owns. There must be none attached. */
    public void attach(BlockStore opened) {
        blocks = opened.sizeBytes() >> blockShift;

        writeProtected = definition.readOnly() || opened.isWriteProtected();
        store = opened;
        // Also if the size is the same: a host that met the namespace while it was unavailable has read nothing of it.
        context.onChange().accept(this);
    }

    /** Keeps hosts from the store, which stays open, until it is attached again. */
    public void withhold() {
        store = null;
        context.onChange().accept(this);
    }

    /** Tells hosts if the store has grown, or takes writes or not. */
    public void refreshSize() {
        BlockStore attached = store;
        if (attached == null) {
            return;
        }
        long present = attached.sizeBytes() >> blockShift;
        boolean refusesWrites = definition.readOnly() || attached.isWriteProtected();
        if (present != blocks || refusesWrites != writeProtected) {
            writeProtected = refusesWrites;
            blocks = present;
            context.onChange().accept(this);
        }
    }

    /** While it has no store. A host takes a disk's size from whichever of its paths it has scanned last. */
    public void showSize(long bytes) {
        if (bytes >> blockShift > blocks) {
            blocks = bytes >> blockShift;
            context.onChange().accept(this);
        }
    }

    /** Takes its store away. The store may be closed when the future completes, which a hung disk prevents. */
    public CompletableFuture<Void> retire() {
        store = null;
        return quiesce();
    }

    /** From now on a write enters the store only if each of these admits it. The writes on hold are tried again. */
    public void guardBy(List<WriteGuard> guards) {
        fences.guardBy(guards);
        forEachLane(NamespaceLane::requestRetry);
    }

    public boolean isGuarded() {
        return fences.isGuarded();
    }

    /** Any thread. The sum over all reactors. */
    public IoCounters counters() {
        var sum = new IoCounters();
        forEachLane(lane -> sum.add(lane.counters()));
        return sum;
    }

    /** Completes once every command that has reached the store by now has left it. */
    public CompletableFuture<Void> quiesce() {
        return await(_ -> true);
    }

    /** The same for chosen commands only. */
    public CompletableFuture<Void> quiesce(Predicate<NamespaceAccess> chosen) {
        return await(user -> user instanceof NamespaceAccess command && chosen.test(command));
    }

    private CompletableFuture<Void> await(Predicate<NamespaceLane.StoreUser> chosen) {
        return context.reactors().awaitEach((reactor, done) -> {
            NamespaceLane lane = lanes.get(reactor.index());
            if (lane == null) {
                done.run();
            } else {
                lane.afterInFlight(chosen, done);
            }
        });
    }

    /** On that reactor. A lane is made at its first use, so a namespace that nobody uses costs little. */
    NamespaceLane lane(Reactor reactor) {
        NamespaceLane lane = lanes.getPlain(reactor.index());
        if (lane == null) {
            lane = new NamespaceLane(this, reactor);
            lanes.set(reactor.index(), lane);
        }
        return lane;
    }

    /** Whether any command has come for it. */
    public boolean wasUsed() {
        return IntStream.range(0, lanes.length()).anyMatch(index -> lanes.get(index) != null);
    }

    void forEachLane(Consumer<NamespaceLane> action) {
        for (int i = 0; i < lanes.length(); i++) {
            NamespaceLane lane = lanes.get(i);
            if (lane != null) {
                action.accept(lane);
            }
        }
    }

    Context context() {
        return context;
    }

    @Nullable
    public BlockStore store() {
        return store;
    }

    public boolean namesSameDiskAs(@Nullable Namespace other) {
        return other != null && other.naming.equals(naming);
    }

    public Naming naming() {
        return naming;
    }

    public boolean isWriteProtected() {
        return writeProtected;
    }

    public boolean isUsable() {
        return store != null;
    }

    public Reservations reservations() {
        return reservations;
    }

    /** For events. */
    public String name() {
        return definition.subsystemNqn() + "/" + definition.id();
    }

    WriteFences fences() {
        return fences;
    }

    public int blockShift() {
        return blockShift;
    }

    public long blocks() {
        return blocks;
    }

    /** @param first unsigned */
    boolean contains(long first, long count) {
        return first >= 0 && first <= blocks - count;
    }
}
