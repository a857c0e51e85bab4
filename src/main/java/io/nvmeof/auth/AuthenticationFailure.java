package io.nvmeof.auth;

/** Ends an exchange. Its message is for the operator, and its explanation for the host. */
final class AuthenticationFailure extends Exception {
    private static final long serialVersionUID = 1;

    enum Explanation {
        FAILED(1),
        PROTOCOL_NOT_USABLE(2),
        SECURE_CHANNEL_MISMATCH(3),
        HASH_NOT_USABLE(4),
        GROUP_NOT_USABLE(5),
        INCORRECT_PAYLOAD(6),
        INCORRECT_MESSAGE(7);

        final int code;

        Explanation(int code) {
            this.code = code;
        }
    }

    final Explanation explanation;

    AuthenticationFailure(Explanation explanation, String reason) {
        super(reason, null, false, false);
        this.explanation = explanation;
    }
}
