package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.auth.Credentials;
import io.nvmeof.auth.Exchange;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One queue's authentication, on its reactor: hands each message to a worker, and acts on what it led to. A first
 * attempt that fails costs the connection. A later one does not: the host has proved itself on this connection, and a
 * Linux host that reconnected with a mistyped key would delete its disk.
 */
final class Authentication {
    /** Time for the host to fetch the reason before it loses the connection. */
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

    private final NvmeQueue queue;
    private final Exchange exchange;
    private long deadlineNanos;
    private boolean working;
    private @Nullable Struct answer;
    private @Nullable String failure;

    Authentication(NvmeQueue queue) {
        this.queue = queue;
        exchange = new Exchange(
                queue.controller().hostNqn(), queue.controller().subsystem().nqn());
        deadlineNanos = queue.reactor().nowNanos() + TargetLimits.AUTHENTICATION_DEADLINE.toNanos();
    }

    void send(Request request) {
        if (working || failure != null) {
            request.complete(Status.COMMAND_SEQUENCE_ERROR);
            return;
        }
        working = true;
        answer = null;
        Struct message = request.input();
        Controller controller = queue.controller();
        Credentials credentials = controller.subsystem().credentialsOf(controller.hostNqn());
        var _ = CompletableFuture.supplyAsync(
                        () -> queue.isClosed() ? null : exchange.accept(message, credentials, Instant.now()),
                        queue.target().cryptography())
                .whenComplete((step, thrown) -> queue.reactor().execute(() -> onStep(request, step, thrown)));
    }

    private void onStep(Request request, Exchange.@Nullable Step step, @Nullable Throwable thrown) {
        working = false;
        if (thrown != null) {
            queue.reactor().reportUnexpected(thrown);
            queue.close("an internal error");
        }
        if (step == null || queue.isClosed()) {
            request.complete(Status.ABORTED_QUEUE_DELETED);
            return;
        }
        answer = step.answer();
        if (step instanceof Exchange.Failed failed) {
            fail(failed.reason());
        } else if (step instanceof Exchange.Authenticated && !queue.isTrusted()) {
            queue.trust();
        }
        request.succeed(0);
    }

    private void fail(String reason) {
        Controller controller = queue.controller();
        if (queue.isTrusted()) {
            controller.emit(EventType.REAUTHENTICATION_FAILED, reason);
        } else {
            failure = reason;
            deadlineNanos = queue.reactor().nowNanos() + AFTER_FAILURE.toNanos();
            queue.refuse(reason, controller.hostNqn(), controller.subsystem().nqn());
        }
    }

    void receive(Request request) {
        Struct message = answer;
        if (message == null) {
            request.complete(Status.COMMAND_SEQUENCE_ERROR);
        } else if (message.size() > request.dataBytes()) {
            request.complete(Status.INVALID_FIELD);
        } else {
            answer = null;
            request.output().overlay(0, message);
            request.succeed(0);
        }
    }

    /** While the queue is not trusted. */
    void checkDeadline(long nowNanos) {
        if (nowNanos - deadlineNanos > 0) {
            if (failure == null) {
                fail("the host did not authenticate within " + TargetLimits.AUTHENTICATION_DEADLINE.toSeconds() + " s");
            }
            queue.close(requireNonNull(failure));
        }
    }

    /** The queue has closed. A Linux host without a key leaves in this way, with no message. */
    void onClosed() {
        if (!queue.isTrusted() && failure == null) {
            fail("the connection ended before the host had authenticated; it may have no key");
        }
    }
}
