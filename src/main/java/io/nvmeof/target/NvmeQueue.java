package io.nvmeof.target;

import static java.util.Objects.requireNonNull;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.reactor.Reactor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A submission queue and its completion queue, from the transport's accept until they close. It decides which commands
 * may run in the state that it and its controller are in. Only its reactor uses it, apart from the readings.
 */
public final class NvmeQueue {
    /** What a queue needs of its transport. */
    public interface Connection {
        /** Sends nothing more, and disconnects. */
        void disconnect(String reason);

        /** A Connect command has succeeded. */
        void connected();
    }

    private final Target target;
    private final Reactor reactor;
    private final Route route;
    private final int id;
    private final Connection connection;
    private final List<Request> requests = new ArrayList<>();
    private final long openedNanos;

    private @Nullable Controller controller;
    private int entries;
    private int head;
    private volatile boolean closed;

    private long commands;
    private long commandsAtLastTick;
    private long readBytes;
    private long writtenBytes;
    private long errors;

    /** @param entries how many commands the transport has room for */
    public NvmeQueue(Target target, Reactor reactor, Route route, int id, int entries, Connection connection) {
        this.target = target;
        this.reactor = reactor;
        this.route = route;
        this.id = id;
        this.entries = entries;
        this.connection = connection;
        openedNanos = reactor.lastProgressNanos();
    }

    public int id() {
        return id;
    }

    /** The submission queue's head, for a completion. */
    public int head() {
        return head;
    }

    Target target() {
        return target;
    }

    Reactor reactor() {
        return reactor;
    }

    Route route() {
        return route;
    }

    int entries() {
        return entries;
    }

    boolean isConnected() {
        return controller != null;
    }

    boolean isClosed() {
        return closed;
    }

    Controller controller() {
        return requireNonNull(controller);
    }

    void register(Request request) {
        requests.add(request);
    }

    void connect(Controller to, int agreedEntries) {
        controller = to;
        entries = agreedEntries;
        head %= entries;
        connection.connected();
    }

    /** Finds the command's handler, and has it check the command. Returns a status. */
    int admit(Request request) {
        commands++;
        head = head + 1 == entries ? 0 : head + 1;
        Command command = request.command();
        if (command.fuse() != 0 || !command.usesSgl()) {
            return Status.INVALID_FIELD;
        }
        Handler handler;
        if (command.opcode() == Opcodes.FABRICS) {
            if (controller == null && command.fabricsType() != Opcodes.Fabrics.CONNECT) {
                return Status.COMMAND_SEQUENCE_ERROR;
            }
            handler = (id == 0 ? CommandSet.ADMIN_FABRICS : CommandSet.IO_FABRICS).find(command.fabricsType());
        } else if (controller == null || !isControllerReady()) {
            return Status.retryable(Status.COMMAND_SEQUENCE_ERROR);
        } else {
            handler = (id == 0 ? CommandSet.admin(controller) : CommandSet.NVM).find(command.opcode());
        }
        return handler == null ? Status.INVALID_OPCODE : request.prepareWith(handler);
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

    void countSuccess(IoKind kind, int bytes) {
        if (kind == IoKind.READ) {
            readBytes += bytes;
        } else if (kind == IoKind.WRITE) {
            writtenBytes += bytes;
        }
    }

    void countFailure(Command command, int status, long block) {
        errors++;
        if (controller != null && !closed) {
            controller.errorLog().add(id, command, status, block);
        }
    }

    /** The transport calls it at each of the reactor's ticks. */
    public void tick() {
        if (closed) {
            return;
        }
        long now = reactor.nowNanos();
        if (controller == null) {
            if (now - openedNanos > TargetLimits.CONNECT_DEADLINE.toNanos()) {
                String reason =
                        "no Connect command succeeded within " + TargetLimits.CONNECT_DEADLINE.toSeconds() + " s";
                refuse(reason, "", "");
                close(reason);
            }
            return;
        }
        if (commands != commandsAtLastTick) {
            commandsAtLastTick = commands;
            controller.heardAt(now);
        }
        if (id == 0) {
            controller.checkKeepAlive();
        } else {
            for (int i = 0; i < requests.size(); i++) {
                requests.get(i).fenceIfSlow(now);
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
        connection.disconnect(reason);
        requests.forEach(Request::abandon);
        if (controller != null && id == 0) {
            controller.end(reason);
        } else if (controller != null) {
            controller.releaseIoQueue(this);
        }
    }

    /** Any thread. */
    ControllerStatus.QueueStatus status() {
        return new ControllerStatus.QueueStatus(id, entries, reactor.index(), commands);
    }

    /** Any thread. */
    ControllerStatus.Traffic traffic() {
        return new ControllerStatus.Traffic(commands, readBytes, writtenBytes, errors);
    }
}
