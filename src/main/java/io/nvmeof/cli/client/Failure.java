package io.nvmeof.cli.client;

import io.nvmeof.config.field.IoErrors;
import java.io.IOException;
import java.nio.file.Path;

/** A command cannot go on. The message is for the operator. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What the process ends with. */
    public enum Exit {
        FAILED(1),
        USAGE(2),
        NOT_FOUND(3),
        REFUSED(4),
        NOT_ALLOWED(5),
        UNAVAILABLE(6);

        public final int code;

        Exit(int code) {
            this.code = code;
        }
    }

    private final Exit exit;
    private final int status;

    public Failure(Exit exit, String message) {
        this(exit, 0, message);
    }

    private Failure(Exit exit, int status, String message) {
        super(message);
        this.exit = exit;
        this.status = status;
    }

    static Failure ofReply(int status, String detail) {
        Exit exit = switch (status) {
            case 400, 413, 415 -> Exit.USAGE;
            case 401, 403 -> Exit.NOT_ALLOWED;
            case 404 -> Exit.NOT_FOUND;
            case 409, 412 -> Exit.REFUSED;
            case 408, 503 -> Exit.UNAVAILABLE;
            default -> Exit.FAILED;
        };
        return new Failure(exit, status, detail.replace("force=true", "--force").replace("format=raw", "--raw"));
    }

    public static Failure refused(String message) {
        return new Failure(Exit.REFUSED, message);
    }

    public static Failure usage(String message) {
        return new Failure(Exit.USAGE, message);
    }

    public static Failure ofFile(String verb, Path file, IOException cause) {
        return new Failure(Exit.FAILED, "cannot " + verb + " " + file + ": " + IoErrors.reason(cause));
    }

    public Exit exit() {
        return exit;
    }

    /** That of the target's reply, or 0 if there was none. */
    public int status() {
        return status;
    }
}
