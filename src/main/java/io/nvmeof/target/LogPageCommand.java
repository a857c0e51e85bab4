package io.nvmeof.target;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import java.util.List;

/** Get Log Page. Hosts read a page in pieces, and what lies beyond its end reads as zeros. */
final class LogPageCommand implements Handler {
    @Override
    public int prepare(Request request) {
        Command command = request.command();
        long dwords = (command.bits(10, 16, 16) | (long) command.bits(11, 0, 16) << 16) + 1;
        boolean offsetIsIndex = command.bit(14, 23);
        if (offset(command) < 0 || offset(command) % Integer.BYTES != 0 || offsetIsIndex) {
            return Status.INVALID_FIELD;
        }
        return request.expect(Request.Direction.TO_HOST, dwords * Integer.BYTES);
    }

    private static long offset(Command command) {
        return command.qword(12);
    }

    @Override
    public void execute(Request request) {
        int page = request.command().bits(10, 0, 8);
        int status = read(request, page);
        boolean retainEvent = request.command().bit(10, 15);
        if (status == Status.SUCCESS && !retainEvent) {
            request.controller().asyncEvents().logRead(page, offset(request.command()) == 0);
            if (page == Opcodes.Log.RESERVATION_NOTIFICATION) {
                request.controller().reservationNotices().announce();
            } else if (page == Opcodes.Log.CHANGED_NAMESPACES && offset(request.command()) == 0) {
                request.controller().view().onChangedNamespacesRead();
            }
        }
        request.complete(status);
    }

    private static int read(Request request, int page) {
        Controller controller = request.controller();
        Target target = request.queue().target();
        if (controller.isDiscovery()) {
            return page == Opcodes.Log.DISCOVERY
                    ? DiscoveryLog.read(target.catalog(), controller, offset(request.command()), request.output())
                    : Status.INVALID_LOG_PAGE;
        }
        return switch (page) {
            case Opcodes.Log.ERROR -> send(request, controller.errorLog().encode());
            case Opcodes.Log.SMART -> sendSmart(request);
            case Opcodes.Log.FIRMWARE_SLOT -> send(request, LogPages.firmwareSlots(target.version()));
            case Opcodes.Log.CHANGED_NAMESPACES -> send(request, LogPages.changedNamespaces(controller));
            case Opcodes.Log.COMMAND_EFFECTS -> send(request, LogPages.commandEffects(controller));
            case Opcodes.Log.ANA ->
                send(request, AnaLog.encode(controller, request.command().bit(10, 8)));
            case Opcodes.Log.RESERVATION_NOTIFICATION ->
                offset(request.command()) == 0
                        ? send(request, controller.reservationNotices().take())
                        : Status.INVALID_FIELD;
            default -> Status.INVALID_LOG_PAGE;
        };
    }

    private static int sendSmart(Request request) {
        Namespaces namespaces = request.controller().namespaces();
        int id = request.command().namespaceId();
        Namespace one = namespaces.find(id);
        if (one == null && id != 0 && id != Command.ALL_NAMESPACES) {
            return Status.INVALID_NAMESPACE;
        }
        List<Namespace> counted = one == null ? namespaces.all() : List.of(one);
        return send(
                request,
                LogPages.smart(
                        request.controller(), counted, request.queue().target().uptime()));
    }

    private static int send(Request request, Struct page) {
        long offset = offset(request.command());
        if (offset > page.size()) {
            return Status.INVALID_FIELD;
        }
        request.output().overlay(-offset, page);
        return Status.SUCCESS;
    }
}
