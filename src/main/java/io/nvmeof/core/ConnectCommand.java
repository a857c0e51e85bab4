package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.auth.Credentials;
import io.nvmeof.core.catalog.Catalog;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Status;
import org.jspecify.annotations.Nullable;

/** Connect: makes a controller for an admin queue, or joins an I/O queue to one. This is where hosts are let in. */
final class ConnectCommand implements Handler {
    // An invalid parameter is named by its byte offset, in the command or in its data.
    private static final int QID = 42;
    private static final int SQSIZE = 44;
    private static final int IN_DATA = 1 << 16;

    private static final int AUTHENTICATION_REQUIRED = 1 << 17;

    private record Refusal(int status, int parameter, String reason) {
        static Refusal invalid(int parameter, String reason) {
            return new Refusal(Status.CONNECT_INVALID_PARAMETERS, parameter, reason);
        }

        /** For what a later attempt may cure. After any other refusal Linux deletes the controller and its disks. */
        static Refusal passing(int parameter, String reason) {
            return new Refusal(Status.retryable(Status.CONNECT_INVALID_PARAMETERS), parameter, reason);
        }

        static Refusal busy(String reason) {
            return new Refusal(Status.CONNECT_CONTROLLER_BUSY, 0, reason);
        }
    }

    @Override
    public int prepare(Request request) {
        return request.expect(Request.Direction.FROM_HOST, ConnectData.BYTES);
    }

    @Override
    public void execute(Request request) {
        NvmeQueue queue = request.queue();
        ConnectData data = ConnectData.parse(request.input());
        Refusal refusal = check(queue, request.command(), data);
        if (refusal == null) {
            refusal = queue.id() == 0
                    ? createController(queue, request.command(), data)
                    : joinController(queue, request.command(), data);
        }
        if (refusal == null) {
            request.succeed(queue.controller().id() | (queue.isTrusted() ? 0 : AUTHENTICATION_REQUIRED));
        } else {
            queue.refuse(refusal.reason(), data.hostNqn(), data.subsystemNqn());
            request.complete(refusal.status(), refusal.parameter());
        }
    }

    private static int entries(Command command) {
        return command.bits(11, 0, 16) + 1;
    }

    private static @Nullable Refusal check(NvmeQueue queue, Command command, ConnectData data) {
        if (queue.isConnected()) {
            return new Refusal(Status.COMMAND_SEQUENCE_ERROR, 0, "the queue is already connected");
        }
        if (command.bits(10, 0, 16) != 0) {
            return new Refusal(Status.CONNECT_INCOMPATIBLE_FORMAT, 0, "the Connect command has an unknown format");
        }
        if (!queue.adoptId(command.bits(10, 16, 16))) {
            return Refusal.invalid(QID, "the queue id is too high, or is not the one in the connect request");
        }
        if (entries(command) < 2 || entries(command) > queue.entries()) {
            return Refusal.invalid(
                    SQSIZE, "the queue size must be 2 to " + queue.entries() + ", not " + entries(command));
        }
        if (data.hostNqn().isEmpty() && !data.anonymous()) {
            return Refusal.invalid(IN_DATA | ConnectData.HOSTNQN, "the host NQN is too long or not UTF-8");
        }
        return queue.target().isDraining() ? Refusal.busy("the target is stopping") : null;
    }

    private static @Nullable Refusal checkAccess(@Nullable Subsystem subsystem, NvmeQueue queue, ConnectData data) {
        if (subsystem == null) {
            return Refusal.invalid(IN_DATA | ConnectData.SUBNQN, "there is no such subsystem");
        }
        if (!subsystem.isServedOn(queue.route().listener())) {
            String reason = "the subsystem is not served on this listener";
            // The disks are still this host's, and the path may return. To others the subsystem does not exist here.
            return subsystem.allows(data.hostNqn())
                    ? Refusal.passing(IN_DATA | ConnectData.SUBNQN, reason)
                    : Refusal.invalid(IN_DATA | ConnectData.SUBNQN, reason);
        }
        if (!subsystem.allows(data.hostNqn())) {
            return new Refusal(Status.CONNECT_INVALID_HOST, 0, "the host is not on the subsystem's list");
        }
        Credentials credentials = subsystem.credentialsOf(data.hostNqn());
        if (credentials != null && credentials.keys().isEmpty()) {
            return new Refusal(
                    Status.retryable(Status.CONNECT_INVALID_HOST),
                    0,
                    "the host must authenticate, and its key is not set");
        }
        return null;
    }

    private static @Nullable Refusal createController(NvmeQueue queue, Command command, ConnectData data) {
        Catalog catalog = queue.target().catalog();
        Subsystem found = data.subsystemNqn().equals(ConnectData.DISCOVERY_NQN)
                ? Controller.DISCOVERY
                : catalog.find(data.subsystemNqn());
        Refusal refusal = checkAccess(found, queue, data);
        if (refusal != null) {
            return refusal;
        }
        if (data.controllerId() != ConnectData.ANY_CONTROLLER) {
            return Refusal.invalid(IN_DATA | ConnectData.CNTLID, "the host asked for a static controller id");
        }
        Subsystem subsystem = requireNonNull(found);
        Controller controller = queue.target()
                .registry()
                .add(
                        subsystem,
                        (connectionId, id) -> new Controller(queue, catalog, subsystem, data, connectionId, id));
        if (controller == null) {
            return Refusal.busy("every controller id in the subsystem's range is in use");
        }
        controller.features().setKeepAliveMillis(command.dword(12));
        queue.connect(controller, entries(command), controller.view().authenticates());
        // A change that came between the look-up and the registration has not been sent to this controller.
        controller.view().follow();
        return null;
    }

    private static @Nullable Refusal joinController(NvmeQueue queue, Command command, ConnectData data) {
        Subsystem subsystem = queue.target().catalog().find(data.subsystemNqn());
        Refusal refusal = checkAccess(subsystem, queue, data);
        if (refusal != null) {
            return refusal;
        }
        Controller controller = queue.target().registry().find(data.subsystemNqn(), data.controllerId());
        if (controller == null
                || !controller.hostNqn().equals(data.hostNqn())
                || !controller.hostId().equals(data.hostId())
                || !controller.route().listener().equals(queue.route().listener())
                || controller.route().transport() != queue.route().transport()) {
            return Refusal.passing(
                    IN_DATA | ConnectData.CNTLID, "the host has no controller " + data.controllerId() + " here");
        }
        if (queue.id() > controller.features().ioQueues()) {
            return Refusal.invalid(
                    QID, "the controller has only " + controller.features().ioQueues() + " I/O queues");
        }
        if (!controller.ioQueues().claim(queue)) {
            return new Refusal(
                    Status.retryable(Status.COMMAND_SEQUENCE_ERROR), 0, "I/O queue " + queue.id() + " is in use");
        }
        if (!controller.isReady()) {
            controller.ioQueues().release(queue);
            return new Refusal(Status.retryable(Status.COMMAND_SEQUENCE_ERROR), 0, "the controller is not enabled");
        }
        queue.connect(controller, entries(command), requireNonNull(subsystem).credentialsOf(data.hostNqn()) != null);
        return null;
    }
}
