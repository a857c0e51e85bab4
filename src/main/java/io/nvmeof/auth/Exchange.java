package io.nvmeof.auth;

import static java.util.Objects.requireNonNull;

import io.nvmeof.auth.AuthenticationFailure.Explanation;
import io.nvmeof.nvme.Struct;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One queue's authentication transactions: which message may come next, and what to answer. One thread at a time uses
 * it, and not a reactor, because a step can take tens of milliseconds.
 */
public final class Exchange {
    public static final int MAX_MESSAGE_BYTES = 4096;

    /** What a message has led to. */
    public sealed interface Step {
        /** What the host is to fetch next, if anything. */
        @Nullable
        Struct answer();
    }

    public record Continue(Struct answer) implements Step {}

    public record Authenticated(@Nullable Struct answer) implements Step {}

    public record Failed(@Nullable Struct answer, String reason) implements Step {}

    private final String hostNqn;
    private final String subsystemNqn;
    private int transaction;
    private @Nullable Challenge open;
    private boolean awaitsSuccess2;

    public Exchange(String hostNqn, String subsystemNqn) {
        this.hostNqn = hostNqn;
        this.subsystemNqn = subsystemNqn;
    }

    /** @param credentials null if the host has none */
    public Step accept(Struct message, @Nullable Credentials credentials, Instant now) {
        // Whatever this message is, nothing that was awaited can be used twice.
        Challenge challenge = open;
        boolean confirming = awaitsSuccess2;
        open = null;
        awaitsSuccess2 = false;
        try {
            int kind = Messages.kind(message);
            if (kind == Messages.NEGOTIATE) {
                transaction = Messages.transaction(message);
            }
            if (kind == Messages.FAILURE2) {
                return new Failed(
                        null,
                        confirming ? "the host expects another controller key" : "the host gave up authenticating");
            }
            if (credentials == null) {
                throw new AuthenticationFailure(Explanation.FAILED, "the host has no key here");
            }
            if (Messages.transaction(message) != transaction) {
                throw new AuthenticationFailure(
                        Explanation.INCORRECT_PAYLOAD, "the host's message belongs to another transaction");
            }
            if (kind == Messages.NEGOTIATE) {
                open = new Challenge(hostNqn, subsystemNqn, transaction, Messages.parseNegotiate(message), credentials);
                return new Continue(open.message());
            }
            if (kind == Messages.REPLY && challenge != null) {
                Messages.Reply reply = challenge.parseReply(message);
                Struct success = challenge.verify(reply, credentials.validAt(now));
                awaitsSuccess2 = reply.challenge() != null;
                return awaitsSuccess2 ? new Continue(success) : new Authenticated(success);
            }
            if (kind == Messages.SUCCESS2 && confirming) {
                return new Authenticated(null);
            }
            throw new AuthenticationFailure(
                    Explanation.INCORRECT_MESSAGE, "the host sent an authentication message out of turn");
        } catch (AuthenticationFailure failure) {
            return new Failed(
                    Messages.failure1(transaction, failure.explanation), requireNonNull(failure.getMessage()));
        }
    }
}
