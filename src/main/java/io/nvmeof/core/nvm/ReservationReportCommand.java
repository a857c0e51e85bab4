package io.nvmeof.core.nvm;

import io.nvmeof.core.Controller;
import io.nvmeof.core.Request;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.reservation.ReservationType;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** Reservation Report, with one entry for each registered host. */
final class ReservationReportCommand extends NvmHandler {
    /** The size of the header, and of an entry. */
    private static final int ENTRY_BYTES = 64;

    private static final int NOT_CONNECTED = 0xffff;

    ReservationReportCommand() {
        super(IoKind.OTHER, Effect.NONE);
    }

    @Override
    int check(Request request, NamespaceAccess access) {
        int status = ReservationCommands.checkAvailable(request, access);
        if (status != Status.SUCCESS) {
            return status;
        }
        // Only the extended form has room for the 128-bit host identifiers of fabrics.
        if (!request.command().bit(11, 0)) {
            return Status.HOST_ID_INCONSISTENT_FORMAT;
        }
        long dwords = Integer.toUnsignedLong(request.command().dword(10)) + 1;
        return request.expect(Request.Direction.TO_HOST, dwords * Integer.BYTES);
    }

    @Override
    public void execute(Request request) {
        Namespace namespace = request.access().namespace();
        Map<UUID, Integer> controllerIds =
                request
                        .controller()
                        .target()
                        .registry()
                        .of(namespace.definition().subsystemNqn())
                        .stream()
                        .filter(Controller::isAdmitted)
                        .collect(Collectors.toMap(Controller::hostId, Controller::id, Math::min));
        ReservationState state = namespace.reservations().state();
        ReservationType type = state.type();
        Struct report = Struct.allocate((state.keys().size() + 1) * ENTRY_BYTES)
                .u32(0, state.generation())
                .u8(4, type == null ? 0 : type.code())
                .u16(5, state.keys().size())
                .u8(9, state.persistent() ? 1 : 0);
        int offset = ENTRY_BYTES;
        for (Map.Entry<UUID, Long> registrant : state.keys().entrySet()) {
            UUID host = registrant.getKey();
            report.u16(offset, controllerIds.getOrDefault(host, NOT_CONNECTED))
                    .u8(offset + 2, state.isHeldBy(host) ? 1 : 0)
                    .u64(offset + 8, registrant.getValue())
                    .uuid(offset + 16, host);
            offset += ENTRY_BYTES;
        }
        request.output().overlay(0, report);
        request.succeed(0);
    }
}
