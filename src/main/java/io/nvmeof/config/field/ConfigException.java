package io.nvmeof.config.field;

import static io.nvmeof.config.field.Secrets.withoutKeys;
import static java.util.Objects.requireNonNull;

/** A change was refused, and nothing was changed. The message is for the operator. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_QUOTED_CHARS = 256;

    public enum Kind {
        INVALID,
        NOT_FOUND,
        CONFLICT,
        /** Someone else holds a backend. */
        IN_USE,
        PRECONDITION_FAILED,
        TOO_LARGE,
        /** A disk did not answer, or the service is stopping. The same request may work later. */
        UNAVAILABLE,
        /** A disk is full, or failed a write. */
        NOT_STORED
    }

    private final Kind kind;
    private final String field;
    private final String problem;

    public ConfigException(Kind kind, String problem) {
        this(kind, "", problem);
    }

    /** A refusal repeats what was written, and that may be a key in the wrong place. */
    private ConfigException(Kind kind, String field, String problem) {
        super(withoutKeys(field.isEmpty() ? problem : field + ": " + problem));
        this.kind = kind;
        this.field = withoutKeys(field);
        this.problem = withoutKeys(problem);
    }

    public static ConfigException invalid(String field, String problem) {
        return new ConfigException(Kind.INVALID, field, problem);
    }

    public static ConfigException conflict(String problem) {
        return new ConfigException(Kind.CONFLICT, problem);
    }

    public static ConfigException unavailable(String problem) {
        return new ConfigException(Kind.UNAVAILABLE, problem);
    }

    public static ConfigException notStored(String problem) {
        return new ConfigException(Kind.NOT_STORED, problem);
    }

    public static ConfigException notFound(String what) {
        return new ConfigException(Kind.NOT_FOUND, "there is no " + what);
    }

    /** Runs {@code step}, and puts {@code parent}, a name or an index such as [2], before the field that a refusal names. */
    public static void within(String parent, Runnable step) {
        try {
            step.run();
        } catch (ConfigException e) {
            String separator = e.field.isEmpty() || e.field.startsWith("[") ? "" : ".";
            throw e.kind == Kind.INVALID ? invalid(parent + separator + e.field, e.problem) : e;
        }
    }

    /** Shows an operator's text in a message, cut to a readable length. */
    public static String quote(String text) {
        if (Secrets.holdsKey(text)) {
            // All of it, since a key that was wrapped or mistyped has no clear end.
            return Secrets.PLACEHOLDER;
        }
        return "'" + (text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text) + "'";
    }

    /** The same refusal, naming the file or the object that it concerns. */
    public ConfigException about(Object subject) {
        return new ConfigException(kind, field, problem + " (" + subject + ")");
    }

    /** The message without the field's name. */
    public String problem() {
        return problem;
    }

    public Kind kind() {
        return kind;
    }

    /** The path of the field at fault, such as {@code backend.size}; empty if no one field is. */
    public String field() {
        return field;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
