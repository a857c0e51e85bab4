package io.nvmeof.rig;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.auth.Credentials;
import io.nvmeof.core.Target;
import io.nvmeof.core.admin.Commands;
import io.nvmeof.core.catalog.HostDirectory;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Portal;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceDefinition;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rdma.Backlogs;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.rdma.RdmaDataPath;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.NativeException;
import io.nvmeof.transport.QueueLimits;
import io.nvmeof.transport.QueueTable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The real reactors, target and transport on a device in memory, turned by the test's own thread and clock. Closing it
 * checks that nothing is left: no verbs object, no buffer, no controller, and no internal error.
 */
public final class Rig implements AutoCloseable {
    public static final String NQN = "nqn.2026-01.example:disks";
    public static final HostIdentity HOST = HostIdentity.named("host");
    public static final InetSocketAddress ADDRESS = new InetSocketAddress(InetAddress.ofLiteral("192.0.2.1"), 4420);
    public static final String LISTENER = "main";
    public static final long DISK_BYTES = 16 << 20;

    /** So that a few queues outgrow a completion queue. */
    private static final int FEW_COMPLETIONS = 2048;

    private static final int MANY_COMPLETIONS = 65_518;

    public final List<Event> events = new ArrayList<>();
    /** What the data path has said against the device. At the first, the device is freed. */
    public final List<String> faults = new ArrayList<>();

    public final MemoryVerbs verbs;
    public final Reactors reactors;
    public final Target target;
    public final QueueTable queues;
    public final RdmaDataPath transport;

    boolean hostsAskForInvalidation;

    public final DataPath.Device device;
    private final ArrayDeque<Runnable> cmThread = new ArrayDeque<>();
    private final List<RigWire> wires = new ArrayList<>();
    private final List<GatedStore> stores = new ArrayList<>();
    private long nanos = 1;
    private long lastCmId;
    private boolean removing;
    private boolean deviceStopped;

    public Rig() {
        this(false, QueueLimits.DEFAULT);
    }

    public Rig(boolean iwarp, QueueLimits limits) {
        this(iwarp, limits, 2, null);
    }

    /** On an imitation of a real adapter, with hosts that ask for remote invalidation as Linux does. */
    public Rig(AdapterProfile profile) {
        this(new MemoryVerbs(profile, MANY_COMPLETIONS), QueueLimits.DEFAULT, 2, null);
        hostsAskForInvalidation = true;
    }

    /** @param clock null for the rig's own, which only {@link #pass} moves */
    public Rig(boolean iwarp, QueueLimits limits, int reactorCount, Clock clock) {
        this(
                new MemoryVerbs(iwarp ? AdapterProfile.SIW : AdapterProfile.RXE, FEW_COMPLETIONS),
                limits,
                reactorCount,
                clock);
    }

    /** With one reactor that has a pool of the default size. */
    public static Rig withAmplePool(boolean iwarp) {
        var verbs = new MemoryVerbs(iwarp ? AdapterProfile.SIW : AdapterProfile.RXE, MANY_COMPLETIONS);
        return new Rig(verbs, QueueLimits.DEFAULT, 1, BufferPool.AMPLE_SHARED_BYTES, null);
    }

    private Rig(MemoryVerbs verbs, QueueLimits limits, int reactorCount, Clock clock) {
        this(verbs, limits, reactorCount, BufferPool.MIN_SHARED_BYTES, clock);
    }

    private Rig(MemoryVerbs verbs, QueueLimits limits, int reactorCount, long poolBytes, Clock clock) {
        this.verbs = verbs;
        try {
            var settings = new ReactorSettings(reactorCount, reactorCount * poolBytes, Duration.ZERO, List.of());
            reactors = new Reactors(settings, clock == null ? () -> nanos : clock, events::add);
            target = new Target(reactors, Commands.ALL, events::add, "1.2.3", Runnable::run);
            queues = new QueueTable(limits, reactorCount);
            transport = new RdmaDataPath(verbs, reactors, target, queues);
            device = transport.attach(1, "sim0", this::onCmThread, what -> onCmThread(() -> onFault(what)));
        } catch (NativeException failure) {
            throw new AssertionError(failure);
        }
    }

    public GatedStore newStore() {
        try {
            stores.add(new GatedStore(DISK_BYTES));
            return stores.getLast();
        } catch (NativeException failure) {
            throw new AssertionError(failure);
        }
    }

    /** Of {@link #NQN}, with blocks of 512 bytes. */
    public Namespace namespace(int id, BlockStore store) {
        return namespace(id, store, false);
    }

    public Namespace namespace(int id, BlockStore store, boolean readOnly) {
        return namespace(
                spec(id, readOnly, false),
                store,
                new Reservations(ReservationState.NONE, _ -> CompletableFuture.completedFuture(null)));
    }

    public static NamespaceDefinition spec(int id, boolean readOnly, boolean shared) {
        return new NamespaceDefinition(
                NQN, id, new UUID(1, id), new UUID(2, id), id, 512, readOnly, shared, DISK_BYTES);
    }

    public Namespace namespace(NamespaceDefinition spec, BlockStore store, Reservations reservations) {
        Namespace namespace = target.newNamespace(spec, reservations);
        namespace.attach(store);
        return namespace;
    }

    /** @param hosts none for any */
    public static Subsystem subsystem(String nqn, Set<String> hosts, Set<String> listeners, Namespace... namespaces) {
        return new Subsystem(
                nqn, "serial", "model", hosts.isEmpty(), hosts, Map.of(), listeners, 1, 100, inGroupOne(namespaces));
    }

    public static Namespaces inGroupOne(Namespace... namespaces) {
        return new Namespaces(Stream.of(namespaces)
                .map(each -> new Namespaces.Member(each, 1, null, null))
                .toList());
    }

    /** {@link #NQN}, for any host. */
    public static Subsystem subsystem(Map<String, Credentials> credentials, Namespaces namespaces) {
        return new Subsystem(NQN, "serial", "model", true, Set.of(), credentials, null, 1, 100, namespaces);
    }

    /** {@link #NQN}, for any host, on the given terms for {@link #HOST}. */
    public static Subsystem subsystem(HostDirectory.Host terms, Namespaces namespaces) {
        return subsystem(Map.of(), namespaces).with(HostDirectory.EMPTY.with(HOST.nqn(), terms));
    }

    /** Serves {@link #NQN} to any host. */
    public void serve(Namespace... namespaces) {
        apply(subsystem(NQN, Set.of(), null, namespaces));
    }

    public void apply(Subsystem... subsystems) {
        apply(Map.of(), subsystems);
    }

    public void apply(Map<Integer, AnaState> anaStates, Subsystem... subsystems) {
        await(target.apply(
                List.of(subsystems),
                List.of(new Portal(LISTENER, 1, TransportType.RDMA, ADDRESS, true, anaStates)),
                List.of()));
    }

    public RigWire request(ByteBuffer privateData, String hostAddress) throws QueueRefusedException, NativeException {
        RigWire wire = requestWithoutAccept(privateData, hostAddress);
        wire.accept();
        return wire;
    }

    /** As when the host has left before the accept. */
    public RigWire requestWithoutAccept(ByteBuffer privateData, String hostAddress)
            throws QueueRefusedException, NativeException {
        var remote = new InetSocketAddress(InetAddress.ofLiteral(hostAddress), 50_000);
        wires.add(new RigWire(this, device, new QueueRequest(++lastCmId, LISTENER, ADDRESS, remote, privateData, 16)));
        return wires.getLast();
    }

    public RigWire dial(int queueId, int entries) {
        try {
            return request(HostQueue.privateData(queueId, entries), "192.0.2.2");
        } catch (QueueRefusedException | NativeException failure) {
            throw new AssertionError(failure);
        }
    }

    /** A queue that has sent nothing yet. */
    public HostQueue queue(int queueId) {
        return new HostQueue(dial(queueId, HostQueue.ENTRIES));
    }

    public HostController connect() {
        return connect(HOST, NQN);
    }

    public HostController connect(HostIdentity host, String nqn) {
        return new HostController(this::dial, host, nqn);
    }

    public static RigWire wireOf(HostQueue queue) {
        return (RigWire) queue.wire();
    }

    public static byte[] filled(int bytes, int value) {
        byte[] data = new byte[bytes];
        Arrays.fill(data, (byte) value);
        return data;
    }

    void onCmThread(Runnable task) {
        cmThread.add(task);
    }

    /** One turn of each reactor and of the connection manager. Returns how much work they did. */
    public int turn() {
        int work = verbs.work();
        for (int i = 0; i < reactors.all().size(); i++) {
            work += reactors.all().get(i).runOnce();
        }
        for (; !cmThread.isEmpty(); work++) {
            cmThread.remove().run();
        }
        if (deviceStopped && queues.connected(TransportType.RDMA) == 0) {
            deviceStopped = false;
            device.destroy();
        }
        return work;
    }

    public void settle() {
        for (int turns = 0; turn() > 0; turns++) {
            MemoryVerbs.check(turns < 100_000, "the reactors never come to rest");
        }
    }

    public void pass(Duration time) {
        pass(time, Reactor.TICK_NANOS);
    }

    public void pass(Duration time, long stepNanos) {
        for (long end = nanos + time.toNanos(); nanos < end; ) {
            settle();
            nanos += stepNanos;
        }
        settle();
    }

    public <T> T await(CompletableFuture<T> future) {
        settle();
        assertThat(future).isDone();
        return future.join();
    }

    public long usedBufferBytes() {
        return reactors.all().stream()
                .mapToLong(reactor -> reactor.pool().usedBytes())
                .sum();
    }

    public List<String> reasons(EventType type) {
        return events.stream()
                .filter(event -> event.type() == type)
                .map(Event::reason)
                .toList();
    }

    /** Disconnects every queue and frees the device, as its removal does. */
    public void removeDevice() {
        beginRemoval("the device was removed");
        settle();
    }

    private void onFault(String what) {
        faults.add(what);
        beginRemoval(what);
    }

    private void beginRemoval(String reason) {
        if (!removing) {
            removing = true;
            device.stop(() -> onCmThread(() -> deviceStopped = true));
            wires.forEach(wire -> wire.disconnect(reason));
        }
    }

    @Override
    public void close() {
        removeDevice();
        stores.forEach(GatedStore::release);
        settle();
        assertThat(verbs.liveObjects()).as("verbs objects left").isZero();
        assertThat(usedBufferBytes()).as("buffers left").isZero();
        assertThat(queues.connected(TransportType.RDMA)).as("queues left").isZero();
        assertThat(Backlogs.bytesByReactor(device)).as("data still expected").containsOnly(0L);
        assertThat(target.controllers()).isEmpty();
        assertThat(events).noneMatch(event -> event.type() == EventType.INTERNAL_ERROR);
        wires.forEach(wire -> wire.pair().freeHostMemory());
        stores.forEach(GatedStore::close);
        reactors.close();
        reactors.all().forEach(reactor -> reactor.pool().unmap());
    }
}
