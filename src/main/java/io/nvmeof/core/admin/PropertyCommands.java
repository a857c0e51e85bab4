package io.nvmeof.core.admin;

import io.nvmeof.core.Controller;
import io.nvmeof.core.Request;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.TargetLimits;
import java.time.Duration;

/** Property Get and Set, through which a host enables, resets and shuts down its controller. */
final class PropertyCommands {
    private static final Duration READY_TIMEOUT = Duration.ofSeconds(15);
    private static final long CAPABILITIES = Registers.capabilities(TargetLimits.MAX_QUEUE_ENTRIES, READY_TIMEOUT);

    private PropertyCommands() {}

    private static boolean hasSize(Command command, int bytes) {
        return Integer.BYTES << command.bits(10, 0, 3) == bytes;
    }

    static void get(Request request) {
        Controller controller = request.controller();
        int offset = request.command().dword(11);
        if (!hasSize(request.command(), offset == Registers.CAP ? Long.BYTES : Integer.BYTES)) {
            request.complete(Status.INVALID_FIELD);
            return;
        }
        switch (offset) {
            case Registers.CAP -> request.succeed(CAPABILITIES);
            case Registers.VS -> request.succeed(Registers.VERSION_2_0);
            case Registers.CC -> request.succeed(Integer.toUnsignedLong(controller.configuration()));
            case Registers.CSTS -> request.succeed(controller.statusRegister());
            case Registers.CRTO -> request.succeed(Registers.timeoutUnits(READY_TIMEOUT));
            default -> request.complete(Status.INVALID_FIELD);
        }
    }

    static void set(Request request) {
        if (request.command().dword(11) != Registers.CC || !hasSize(request.command(), Integer.BYTES)) {
            request.complete(Status.INVALID_FIELD);
            return;
        }
        configure(request.controller(), request.command().dword(12) & ~Registers.CC_READY_WITHOUT_MEDIA);
        request.succeed(0);
    }

    private static void configure(Controller controller, int value) {
        int set = value & ~controller.configuration();
        int cleared = controller.configuration() & ~value;
        controller.setRegisters(value, controller.statusRegister());
        if ((cleared & Registers.CC_ENABLE) != 0) {
            reset(controller);
        } else if ((set & Registers.CC_ENABLE) != 0) {
            controller.setRegisters(
                    value, (value & Registers.CC_SELECTIONS) == 0 ? Registers.CSTS_READY : Registers.CSTS_FATAL);
            controller.keepAlive().onEnabled();
        }
        if ((set & Registers.CC_SHUTDOWN) != 0 && (controller.statusRegister() & Registers.CSTS_SHUTDOWN) == 0) {
            controller.shutdown().begin();
        }
    }

    private static void reset(Controller controller) {
        controller.setRegisters(controller.configuration(), 0);
        controller.ioQueues().closeAll("the host reset the controller");
        controller.asyncEvents().abortAll(Status.ABORTED_QUEUE_DELETED);
        controller.features().reset();
        controller.reservationNotices().reset();
    }
}
