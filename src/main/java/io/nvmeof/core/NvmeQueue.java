package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.catalog.Route;
import io.nvmeof.core.counters.Phase;
import io.nvmeof.core.counters.QueueTraffic;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.core.namespace.Sender;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A submission queue and its completion queue, from the transport's accept until they close. It decides which commands
 * may run in the state that it and its controller are in. Only its reactor uses it, apart from the readings.
 */
public final class NvmeQueue implements Sender {
    /** In place of an id, for a transport whose queues get theirs from the Connect command. */
    public static final int UNNAMED = -1;

    /** What a queue needs of its transport. */
    public interface Connection {
        /** Sends nothing more, and disconnects. */
        void disconnect(String reason);

        /** A Connect command has succeeded, and the host has authenticated if it must. */
        void connected();

        /**
         * Has the claim take a buffer that this connection can move, or wait for one. Returns whether it has one now.
         *
         * @param account the share of the reactor's pool that the command's namespace has, or null if it names none
         */
        boolean claim(BufferClaim claim, BufferPool.@Nullable Account account, int bytes);
    }

    private final Target target;
    private final Reactor reactor;
    private final Route route;
    private final boolean namedByConnect;
    private final Connection connection;
    private final List<Request> requests = new ArrayList<>();
    private final FusedPairing pairing = new FusedPairing();
    private final QueueTraffic traffic = new QueueTraffic();
    private final long openedNanos;

    private @Nullable Controller controller;
    private @Nullable Authentication authentication;
    private volatile boolean trusted;
    private int id;
    private int entries;
    private int head;
    private int outstanding;
    private long trafficAtLastTick;
    private boolean waiting;
    private volatile boolean closed;
    private @Nullable Runnable onReclaimed;

    /** @param entries how many commands the transport has room for */
    public NvmeQueue(Target target, Reactor reactor, Route route, int id, int entries, Connection connection) {
        this.target = target;
        this.reactor = reactor;
        this.route = route;
        namedByConnect = id == UNNAMED;
        this.id = namedByConnect ? 0 : id;
        this.entries = entries;
        this.connection = connection;
        openedNanos = reactor.lastProgressNanos();
    }

    public int id() {
        return id;
    }

    Phase transportPhase() {
        return route.transport() == TransportType.TCP ? Phase.TCP : Phase.RDMA;
    }

    Connection connection() {
        return connection;
    }

    public Target target() {
        return target;
    }

    public Reactor reactor() {
        return reactor;
    }

    Route route() {
        return route;
    }

    int entries() {
        return entries;
    }

    public boolean isConnected() {
        return controller != null;
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public long connectionId() {
        return controller().connectionId();
    }

    @Override
    public String hostNqn() {
        return controller().hostNqn();
    }

    @Override
    public UUID hostId() {
        return controller().hostId();
    }

    @Override
    public String listener() {
        return route.listener();
    }

    public Controller controller() {
        return requireNonNull(controller);
    }

    void register(Request request) {
        requests.add(request);
    }

    /** Takes the id in a Connect command. Returns false if the transport has given the queue another. */
    boolean adoptId(int stated) {
        if (namedByConnect && stated <= TargetLimits.MAX_IO_QUEUES) {
            id = stated;
        }
        return id == stated;
    }

    void connect(Controller to, int agreedEntries, boolean mustAuthenticate) {
        controller = to;
        entries = agreedEntries;
        head %= entries;
        if (mustAuthenticate) {
            authentication = new Authentication(this);
        } else {
            trust();
        }
    }

    /** From now on the queue may send any command. */
    void trust() {
        trusted = true;
        connection.connected();
        if (id == 0) {
            controller().onAdmitted();
        } else {
            // Before the queue stops waiting, as its controller may have nothing else to live on.
            controller().keepAlive().heardAt(reactor.nowNanos());
            target.waitingQueues().renew(route, reactor.nowNanos());
        }
        stopWaiting();
    }

    private void stopWaiting() {
        if (waiting) {
            waiting = false;
            target.waitingQueues().remove(route);
        }
    }

    boolean isTrusted() {
        return trusted;
    }

    Authentication authentication() {
        if (authentication == null) {
            authentication = new Authentication(this);
        }
        return authentication;
    }

    /** Counts a command that has come. Returns its status under the state of the queue and its controller. */
    int admit(Request request) {
        traffic.countCommand();
        outstanding++;
        head = head + 1 == entries ? 0 : head + 1;
        int paired = pairing.admit(request);
        if (paired != Status.SUCCESS) {
            return paired;
        }
        Command command = request.command();
        if (!command.usesSgl()) {
            return Status.INVALID_FIELD;
        }
        boolean fabrics = command.opcode() == Opcodes.FABRICS;
        if (controller == null) {
            if (!fabrics) {
                return Status.retryable(Status.COMMAND_SEQUENCE_ERROR);
            }
            return command.fabricsType() == Opcodes.Fabrics.CONNECT ? Status.SUCCESS : Status.COMMAND_SEQUENCE_ERROR;
        }
        if (!trusted && !AuthenticationCommands.includes(command)) {
            return Status.AUTHENTICATION_REQUIRED;
        }
        return fabrics || isControllerReady() ? Status.SUCCESS : Status.retryable(Status.COMMAND_SEQUENCE_ERROR);
    }

    /** For a command that was admitted. Returns null if this kind of queue has no such command. */
    @Nullable
    Handler handlerOf(Command command) {
        CommandSet.All commands = target.commands();
        if (command.opcode() == Opcodes.FABRICS) {
            return (id == 0 ? commands.adminFabrics() : CommandSet.FABRICS).find(command.fabricsType());
        }
        if (id == 0) {
            return commands.adminOf(controller()).find(command.opcode());
        }
        return (command.fuse() == Command.FUSED_SECOND ? commands.fusedSecond() : commands.nvm())
                .find(command.opcode());
    }

    /** For a Preempt and Abort: commands to this namespace that have not reached its store never will. */
    public void preempt(Namespace namespace) {
        requests.forEach(request -> request.access().preempt(namespace));
    }

    /** Whether a command that was admitted, and has since waited for a buffer or its data, may still run. */
    boolean mayExecute(Command command) {
        return !closed && (command.opcode() == Opcodes.FABRICS || isControllerReady());
    }

    /** If the controller has ended, this closes the queue without waiting for the message that says so. */
    private boolean isControllerReady() {
        if (controller().isReady()) {
            return true;
        }
        String ended = controller().endReason();
        if (ended != null) {
            close(ended);
        }
        return false;
    }

    void onCompleted(Command command, int status, NamespaceAccess access, int bytes) {
        outstanding--;
        if (status != Status.SUCCESS) {
            traffic.countFailure();
            if (controller != null && trusted && !closed) {
                controller.errorLog().add(id, command, status, access.isBound() ? access.firstBlock() : 0);
            }
        } else if (access.isBound()) {
            traffic.countSuccess(access.kind(), bytes);
        }
    }

    long secondWord(Command command, int status) {
        return Completion.secondWord(head, id, command.id(), status);
    }

    /** The transport calls it at each of the reactor's ticks. */
    public void tick() {
        if (closed) {
            return;
        }
        traffic.addNewsTo(target.trafficOf(route.transport()));
        long now = reactor.nowNanos();
        if (!trusted) {
            tickSetUp(now);
            return;
        }
        // Completions count too: a host that sees those of a slow disk sends no keep-alive.
        long commandsAndCompletions = 2 * traffic.commands() - outstanding;
        if (commandsAndCompletions != trafficAtLastTick) {
            trafficAtLastTick = commandsAndCompletions;
            controller().keepAlive().heardAt(now);
        }
        if (id == 0) {
            controller().keepAlive().check(now);
        } else {
            tickOutstanding(now);
        }
    }

    private void tickSetUp(long now) {
        if (id != 0 && !waiting) {
            waiting = true;
            target.waitingQueues().add(route, openedNanos);
        }
        if (controller != null) {
            authentication().checkDeadline(now);
            return;
        }
        String overdue = target.waitingQueues().whyOverdue(route, waiting, openedNanos, now);
        if (overdue != null) {
            turnAway(overdue);
        }
    }

    /** Ends a queue that has no controller. */
    public void turnAway(String reason) {
        if (!closed) {
            refuse(reason, "", "");
            close(reason);
        }
    }

    /** A transport uses its first requests most, so a shallow queue's scan ends early. */
    private void tickOutstanding(long now) {
        for (int i = 0, left = outstanding; left > 0 && i < requests.size(); i++) {
            Request request = requests.get(i);
            if (request.isOutstanding()) {
                left--;
                request.tick(now);
            }
        }
    }

    void refuse(String reason, String hostNqn, String subsystemNqn) {
        target.events()
                .emit(new Event(
                        EventType.CONNECT_REFUSED,
                        route.listener(),
                        reason,
                        route.eventDetails(hostNqn, subsystemNqn)));
    }

    /**
     * Ends the queue, from either side. Commands that only wait complete at once, and those in storage when storage is
     * done. Closing an admin queue ends its controller.
     */
    public void close(String reason) {
        if (closed) {
            return;
        }
        closed = true;
        traffic.addNewsTo(target.trafficOf(route.transport()));
        stopWaiting();
        connection.disconnect(reason);
        requests.forEach(Request::abandon);
        if (authentication != null) {
            authentication.onClosed();
        }
        if (controller != null && id == 0) {
            controller.end(reason);
        } else if (controller != null) {
            controller.ioQueues().release(this);
        }
    }

    /** Ends the queue for a fault in the transport's protocol, which the operator hears of whatever the queue's state. */
    public void closeForFault(String reason) {
        Map<String, String> details = controller == null
                ? route.eventDetails("", "")
                : route.eventDetails(
                        controller.hostNqn(), controller.subsystem().nqn());
        target.events().emit(new Event(EventType.PROTOCOL_ERROR, route.listener(), reason, details));
        close(reason);
    }

    /** @param contained whether the end of this queue undoes all the harm; otherwise liveness fails too */
    public void abort(RuntimeException unexpected, boolean contained) {
        if (contained) {
            reactor.reportUnexpected(unexpected);
        } else {
            reactor.fail(unexpected);
        }
        close("an internal error");
    }

    /** The queue is closed and its transport has let go of all buffers. The task runs once storage has too. */
    public void reclaim(Runnable onAllReturned) {
        onReclaimed = onAllReturned;
        reclaimRequests();
    }

    void reclaimRequests() {
        Runnable task = onReclaimed;
        if (task == null) {
            return;
        }
        boolean allReturned = true;
        for (Request request : requests) {
            allReturned &= request.tryReclaim();
        }
        if (allReturned) {
            onReclaimed = null;
            task.run();
        }
    }

    /** Any thread. */
    ControllerStatus.QueueStatus status() {
        return new ControllerStatus.QueueStatus(id, entries, reactor.index(), traffic.commands());
    }

    QueueTraffic traffic() {
        return traffic;
    }
}
