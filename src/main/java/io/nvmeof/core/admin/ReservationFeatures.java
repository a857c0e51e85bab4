package io.nvmeof.core.admin;

import io.nvmeof.core.Request;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.nvm.ReservationChange;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.reservation.Decision;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The two features that belong to a namespace's reservations: the notification mask, and persistence. */
final class ReservationFeatures {
    private ReservationFeatures() {}

    static void get(Request request, int feature) {
        Namespace namespace =
                request.controller().namespaces().find(request.command().namespaceId());
        if (namespace == null) {
            request.complete(Status.INVALID_NAMESPACE);
        } else if (namespace.definition().shared()) {
            request.complete(Status.INVALID_FIELD);
        } else if (feature == Opcodes.Feature.RESERVATION_PERSISTENCE) {
            request.succeed(namespace.reservations().state().persistent() ? 1 : 0);
        } else {
            request.succeed(request.controller().reservationNotices().mask(namespace.id()));
        }
    }

    static void set(Request request, int feature, int value) {
        Namespaces visible = request.controller().namespaces();
        int id = request.command().namespaceId();
        Namespace one = visible.find(id);
        if (one == null && id != Command.ALL_NAMESPACES) {
            request.complete(Status.INVALID_NAMESPACE);
            return;
        }
        if (one != null && one.definition().shared()) {
            request.complete(Status.INVALID_FIELD);
            return;
        }
        Stream<Namespace> chosen = one == null
                ? visible.all().stream().filter(each -> !each.definition().shared())
                : Stream.of(one);
        if (feature == Opcodes.Feature.RESERVATION_NOTIFICATION_MASK) {
            chosen.forEach(each -> request.controller().reservationNotices().setMask(each.id(), value));
            request.succeed(0);
            return;
        }
        boolean persist = (value & 1) != 0;
        ReservationChange.answer(
                request,
                CompletableFuture.allOf(chosen.map(each -> ReservationChange.make(
                                        request,
                                        each,
                                        rules -> Decision.to(rules.state()).withPersistence(persist)))
                                .toArray(CompletableFuture[]::new))
                        .thenApply(_ -> Status.SUCCESS));
    }
}
