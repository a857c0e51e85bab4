package io.nvmeof.http;

/** A request is turned away before it reaches its route. The message is for the client. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    public Refusal(int status, String reason) {
        super(reason, null, false, false);
        this.status = status;
    }

    public static Refusal clientHasGone() {
        return new Refusal(400, "the connection was closed");
    }

    public int status() {
        return status;
    }
}
