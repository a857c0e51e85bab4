package io.nvmeof.api.gate;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.audit.Actor;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.format.YamlDocuments;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request's query, conditions and body. */
public final class Call {
    /** Where {@link Gate} leaves the bytes of the body in the context. */
    static final String BODY = "io.nvmeof.body";

    private static final int TAG_BYTES = 16;

    private final RoutingContext context;

    private Call(RoutingContext context) {
        this.context = context;
    }

    /** Refuses other query parameters than those named: a misspelt {@code dryRun} must not make the change. */
    public static Call of(RoutingContext context, String... parameters) {
        List<String> known = List.of(parameters);
        for (String name : context.queryParams().names()) {
            if (!known.contains(name)) {
                throw invalid(name, "unknown query parameter; this route takes " + (known.isEmpty() ? "none" : known));
            }
        }
        return new Call(context);
    }

    static Caller callerOf(RoutingContext context) {
        return requireNonNull(context.get(Caller.KEY));
    }

    public Actor actor() {
        return new Actor(
                callerOf(context).name(), context.request().remoteAddress().hostAddress());
    }

    /** @param deed what a reader may not do, although it changes nothing */
    public void requireAdmin(String deed) {
        callerOf(context).requireAdmin(deed);
    }

    public Optional<String> parameter(String name) {
        List<String> values = context.queryParam(name);
        if (values.size() > 1) {
            throw invalid(name, "is given more than once");
        }
        return values.stream().findFirst();
    }

    public boolean flag(String name) {
        return parameter(name)
                .map(text -> text.isEmpty() || Fields.flag(name, text))
                .orElse(false);
    }

    /** Reads YAML if the content type says so, and otherwise JSON, which is what {@code curl -d} sends unlabelled. */
    public ObjectNode body(int maxBytes) {
        return isYaml(context) ? YamlDocuments.read(bytes(maxBytes)) : Documents.readJson(bytes(maxBytes));
    }

    public byte[] bytes(int maxBytes) {
        byte[] bytes = requireNonNull(context.get(BODY));
        if (bytes.length > maxBytes) {
            throw tooLarge(maxBytes);
        }
        return bytes;
    }

    static boolean isYaml(RoutingContext context) {
        String type = context.request().getHeader("Content-Type");
        return type != null && type.toLowerCase(Locale.ROOT).contains("yaml");
    }

    static ConfigException tooLarge(int maxBytes) {
        return new ConfigException(ConfigException.Kind.TOO_LARGE, "the body is larger than " + maxBytes + " bytes");
    }

    /** Checks If-Match and If-None-Match against the object's spec, which is null if it does not exist. */
    public void checkConditions(Supplier<? extends @Nullable Object> spec) {
        List<String> ifMatch = context.request().headers().getAll("If-Match");
        List<String> ifNoneMatch = context.request().headers().getAll("If-None-Match");
        if (!ifMatch.isEmpty() && !matches(ifMatch, spec.get())) {
            throw unmet("If-Match: the object has changed or is gone; read it again");
        }
        if (!ifNoneMatch.isEmpty() && matches(ifNoneMatch, spec.get())) {
            throw unmet("If-None-Match: the object exists");
        }
    }

    /** An entity tag covers an object's own fields and not its status, so it changes only when someone changes them. */
    public static String tagOf(Object spec) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            Documents.write(spec, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            return '"' + HexFormat.of().formatHex(digest.digest(), 0, TAG_BYTES) + '"';
        } catch (NoSuchAlgorithmException | IOException e) {
            throw new AssertionError("every JDK has SHA-256, and every spec is JSON", e);
        }
    }

    private static boolean matches(List<String> headers, @Nullable Object spec) {
        if (spec == null) {
            return false;
        }
        String tag = tagOf(spec);
        return Stream.of(String.join(",", headers).split(","))
                .map(listed -> listed.strip().replaceFirst("^W/", ""))
                .anyMatch(listed -> listed.equals("*") || tag.equals(listed) || tag.equals('"' + listed + '"'));
    }

    private static ConfigException unmet(String problem) {
        return new ConfigException(ConfigException.Kind.PRECONDITION_FAILED, problem);
    }
}
