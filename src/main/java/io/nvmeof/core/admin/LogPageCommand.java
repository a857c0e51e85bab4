package io.nvmeof.core.admin;

import io.nvmeof.core.Controller;
import io.nvmeof.core.Handler;
import io.nvmeof.core.Request;
import io.nvmeof.core.catalog.DiscoveryLog;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Get Log Page. Hosts read a page in pieces, and what lies beyond its end reads as zeros. */
final class LogPageCommand implements Handler {
    @FunctionalInterface
    private interface Page {
        /** Returns a status. */
        int read(Request request);
    }

    private static final Page SUPPORTED_PAGES =
            whole(controller -> LogPages.supportedPages(pagesOf(controller).keySet()));
    private static final Page FEATURE_EFFECTS =
            whole(controller -> FeatureSet.of(controller).effectsLog());

    private static final Map<Integer, Page> DISCOVERY_PAGES = Map.of(
            Opcodes.Log.SUPPORTED_PAGES, SUPPORTED_PAGES,
            Opcodes.Log.FEATURE_EFFECTS, FEATURE_EFFECTS,
            Opcodes.Log.DISCOVERY, LogPageCommand::sendDiscovery);

    private static final Map<Integer, Page> IO_PAGES = Map.of(
            Opcodes.Log.SUPPORTED_PAGES,
            SUPPORTED_PAGES,
            Opcodes.Log.ERROR,
            whole(controller -> controller.errorLog().encode()),
            Opcodes.Log.SMART,
            LogPageCommand::sendSmart,
            Opcodes.Log.FIRMWARE_SLOT,
            whole(controller -> LogPages.firmwareSlots(controller.target().version())),
            Opcodes.Log.CHANGED_NAMESPACES,
            whole(LogPages::changedNamespaces),
            Opcodes.Log.COMMAND_EFFECTS,
            whole(LogPages::commandEffects),
            Opcodes.Log.ANA,
            LogPageCommand::sendAna,
            Opcodes.Log.FEATURE_EFFECTS,
            FEATURE_EFFECTS,
            Opcodes.Log.MANAGEMENT_COMMAND_EFFECTS,
            whole(_ -> LogPages.managementCommandEffects()),
            Opcodes.Log.RESERVATION_NOTIFICATION,
            LogPageCommand::sendReservationNotification);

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
        int status = pagesOf(request.controller())
                .getOrDefault(page, _ -> Status.INVALID_LOG_PAGE)
                .read(request);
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

    private static Map<Integer, Page> pagesOf(Controller controller) {
        return controller.isDiscovery() ? DISCOVERY_PAGES : IO_PAGES;
    }

    private static Page whole(Function<Controller, Struct> maker) {
        return request -> send(request, maker.apply(request.controller()));
    }

    private static int sendDiscovery(Request request) {
        Controller controller = request.controller();
        return DiscoveryLog.read(
                controller.target().catalog(),
                controller.route(),
                controller.hostNqn(),
                offset(request.command()),
                request.output());
    }

    private static int sendAna(Request request) {
        return send(
                request, AnaLog.encode(request.controller(), request.command().bit(10, 8)));
    }

    private static int sendReservationNotification(Request request) {
        return offset(request.command()) == 0
                ? send(request, request.controller().reservationNotices().take())
                : Status.INVALID_FIELD;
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
