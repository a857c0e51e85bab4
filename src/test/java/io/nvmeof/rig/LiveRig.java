package io.nvmeof.rig;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.Target;
import io.nvmeof.core.admin.Commands;
import io.nvmeof.core.catalog.Portal;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.PduSocket;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.sys.NativeException;
import io.nvmeof.tcp.TcpTransport;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.QueueLimits;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.WantedListener;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * The real target on its own threads, reached over TCP on loopback. Its clock stands still until the test moves it, so
 * a slow machine runs into no deadline. Closing it checks that nothing is left.
 */
public final class LiveRig implements AutoCloseable {
    public static final String LOOPBACK = "127.0.0.1";
    private static final int REACTORS = 2;
    private static final long POOL_BYTES = 32 << 20;

    public final Queue<Event> events = new ConcurrentLinkedQueue<>();
    public final Reactors reactors;
    public final Target target;
    public final QueueTable queues;
    public final TcpTransport transport;
    public final InetSocketAddress address;

    private final AtomicLong nanos = new AtomicLong(1);
    private final Queue<Runnable> closers = new ConcurrentLinkedQueue<>();
    private final List<HeldStore> stores = new ArrayList<>();
    private final Map<Thread, Reactor> reactorOfThread = new ConcurrentHashMap<>();

    public LiveRig() {
        this(QueueLimits.DEFAULT);
    }

    public LiveRig(QueueLimits limits) {
        this(limits, Descriptors.ofThisProcess());
    }

    public LiveRig(QueueLimits limits, Descriptors descriptors) {
        try {
            reactors = new Reactors(
                    new ReactorSettings(REACTORS, POOL_BYTES, Duration.ZERO, List.of()), nanos::get, events::add);
            reactors.start();
            reactors.onEach(reactor -> reactorOfThread.put(Thread.currentThread(), reactor))
                    .join();
            target = new Target(reactors, Commands.ALL, events::add, "1.2.3");
            queues = new QueueTable(limits, REACTORS);
            transport = new TcpTransport(target, reactors, queues, descriptors, nanos::get);
            address = new InetSocketAddress(
                    InetAddress.ofLiteral(LOOPBACK), FreePorts.find(1).getFirst());
        } catch (NativeException | IOException failure) {
            throw new AssertionError(failure);
        }
        transport.start();
        transport.apply(List.of(listener())).join();
        assertThat(transport.status().listeners()).singleElement().matches(ListenerStatus::reachable);
    }

    public WantedListener listener() {
        return new WantedListener(Rig.LISTENER, TransportType.TCP, LOOPBACK, address.getPort(), null, null);
    }

    public Set<Thread> reactorThreads() {
        return reactorOfThread.keySet();
    }

    public HeldStore newStore() {
        try {
            stores.add(new HeldStore(
                    Storage.openMemory(Rig.DISK_BYTES), () -> reactorOfThread.get(Thread.currentThread())));
            return stores.getLast();
        } catch (NativeException failure) {
            throw new AssertionError(failure);
        }
    }

    /** Of {@link Rig#NQN}, with blocks of 512 bytes. */
    public Namespace namespace(int id, BlockStore store) {
        Namespace namespace = target.newNamespace(
                Rig.spec(id, false, false),
                new Reservations(ReservationState.NONE, _ -> CompletableFuture.completedFuture(null)));
        namespace.attach(store);
        return namespace;
    }

    /** Serves {@link Rig#NQN} to any host. */
    public void serve(Namespace... namespaces) {
        apply(Rig.subsystem(Rig.NQN, Set.of(), null, namespaces));
    }

    public void apply(Subsystem... subsystems) {
        target.apply(
                        List.of(subsystems),
                        List.of(new Portal(Rig.LISTENER, 1, TransportType.TCP, address, true, Map.of())),
                        List.of())
                .join();
    }

    /** A connection that has sent nothing yet. */
    public PduSocket open(String fromAddress, PduSocket.Terms terms) {
        var socket = new PduSocket(address, fromAddress, terms);
        closers.add(socket::close);
        return socket;
    }

    public TcpWire dial(PduSocket.Terms terms) {
        return dial(LOOPBACK, terms);
    }

    public TcpWire dial(String fromAddress, PduSocket.Terms terms) {
        var wire = new TcpWire(open(fromAddress, terms).greet());
        closers.add(wire::close);
        return wire;
    }

    public HostController connect() {
        return connect(Rig.HOST, PduSocket.Terms.PLAIN);
    }

    public HostController connect(HostIdentity host, PduSocket.Terms terms) {
        return new HostController((_, _) -> dial(terms), host, Rig.NQN);
    }

    public static PduSocket socketOf(HostQueue queue) {
        return ((TcpWire) queue.wire()).socket();
    }

    /** Has each reactor tick, then moves the clock by this much, and has the reactors and the transport look again. */
    public void pass(Duration time) {
        for (long step : new long[] {Reactor.TICK_NANOS, time.toNanos()}) {
            nanos.addAndGet(step);
            // Each ends a turn. The second turn has read the new time, and the third is behind what its tick put off.
            for (int i = 0; i < 3; i++) {
                reactors.awaitEach(Reactor::defer).join();
            }
        }
        transport.apply(List.of(listener())).join();
    }

    /** Keeps every reactor from its work while the task runs and this much time goes by, as in a frozen process. */
    public void standStill(Duration time, Runnable meanwhile) {
        var thaw = new CompletableFuture<Void>();
        reactors.awaitEach((_, frozen) -> {
                    frozen.run();
                    thaw.join();
                })
                .join();
        try {
            meanwhile.run();
            nanos.addAndGet(time.toNanos());
        } finally {
            thaw.complete(null);
        }
    }

    public static void await(String what, BooleanSupplier condition) {
        Wait.until(what).pollInterval(Duration.ofMillis(1)).until(condition::getAsBoolean);
    }

    public int queueCount() {
        return queues.connected(TransportType.TCP);
    }

    public long usedBufferBytes() {
        var sum = new AtomicLong();
        reactors.onEach(reactor -> sum.addAndGet(reactor.pool().usedBytes())).join();
        return sum.get();
    }

    public List<String> reasons(EventType type) {
        return events.stream()
                .filter(event -> event.type() == type)
                .map(Event::reason)
                .toList();
    }

    @Override
    public void close() {
        transport.stop().orTimeout(Wait.DEADLINE.toSeconds(), TimeUnit.SECONDS).join();
        stores.forEach(HeldStore::release);
        await(
                "every buffer is back",
                () -> usedBufferBytes() == 0 && stores.stream().allMatch(store -> store.inFlight() == 0));
        assertThat(queueCount()).isZero();
        await("every controller has ended", () -> target.controllers().isEmpty());
        reactors.close();
        assertThat(reasons(EventType.INTERNAL_ERROR)).isEmpty();
        closers.forEach(Runnable::run);
        stores.forEach(HeldStore::close);
        reactors.all().forEach(reactor -> reactor.pool().unmap());
    }
}
