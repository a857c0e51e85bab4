package io.nvmeof.core.nvm;

import io.nvmeof.core.Controller;
import io.nvmeof.core.NvmeQueue;
import io.nvmeof.core.Request;
import io.nvmeof.core.Target;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.Status;
import io.nvmeof.reservation.Decision;
import io.nvmeof.reservation.Notification;
import io.nvmeof.reservation.Rules;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Carries out what a host asks of a namespace's reservations. When its command completes, the other hosts have been
 * told, and none of them has a command in the store that the new state forbids.
 */
public final class ReservationChange {
    private ReservationChange() {}

    /** Gives the command's status. */
    public static CompletableFuture<Integer> make(
            Request request, Namespace namespace, Function<Rules, Decision> decide) {
        NvmeQueue queue = request.queue();
        Controller asking = request.controller();
        return namespace
                .reservations()
                .change(state -> {
                    var rules = new Rules(state, asking.hostId());
                    if (!namespace.reservations().isOffered()) {
                        return rules.refuse(Status.INVALID_OPCODE);
                    }
                    // Its host may since have asked for something else over a new connection.
                    return queue.isClosed() ? rules.refuse(Status.ABORTED_QUEUE_DELETED) : decide.apply(rules);
                })
                .whenComplete((_, failure) -> {
                    if (failure != null) {
                        emit(
                                EventType.STORAGE_ERROR,
                                asking,
                                namespace,
                                "its reservations could not be saved: " + failure.getMessage());
                    }
                })
                .thenCompose(decision -> decision.status() == Status.SUCCESS
                        ? enforce(decision, asking, namespace).thenApply(_ -> Status.SUCCESS)
                        : CompletableFuture.completedFuture(decision.status()));
    }

    public static void answer(Request request, CompletableFuture<Integer> outcome) {
        var _ = outcome.exceptionally(_ -> Status.INTERNAL_ERROR)
                .thenAccept(status -> request.queue().reactor().execute(() -> request.complete(status)));
    }

    private static CompletableFuture<Void> enforce(Decision decision, Controller asking, Namespace namespace) {
        if (!decision.notifications().isEmpty()) {
            tellOthers(decision, asking.target(), namespace);
            emit(EventType.RESERVATION_CHANGED, asking, namespace, summary(decision));
        }
        return namespace.quiesce(command -> {
            UUID host = command.sender().hostId();
            return command.effect() != Effect.NONE
                    && (decision.preempted().contains(host) || !command.effect().isPermitted(decision.state(), host));
        });
    }

    private static void tellOthers(Decision decision, Target target, Namespace namespace) {
        for (Controller other : target.registry().of(namespace.definition().subsystemNqn())) {
            Notification notification = decision.notifications().get(other.hostId());
            if (notification != null && namespace.equals(other.namespaces().find(namespace.id()))) {
                other.reactor().execute(() -> other.reservationNotices().add(namespace.id(), notification));
            }
            if (decision.preempted().contains(other.hostId())) {
                other.ioQueues().onEach(queue -> queue.preempt(namespace));
            }
        }
    }

    private static String summary(Decision decision) {
        long unregistered = decision.notifications().keySet().stream()
                .filter(host -> !decision.state().keys().containsKey(host))
                .count();
        return unregistered == 0
                ? "a host ended a reservation that others could use"
                : "a host took away the registration of " + unregistered + (unregistered == 1 ? " other" : " others");
    }

    private static void emit(EventType type, Controller asking, Namespace namespace, String reason) {
        Map<String, String> details = asking.route()
                .eventDetails(asking.hostNqn(), namespace.definition().subsystemNqn());
        asking.target().events().emit(new Event(type, namespace.name(), reason, details));
    }
}
