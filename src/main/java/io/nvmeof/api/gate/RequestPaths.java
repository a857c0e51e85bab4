package io.nvmeof.api.gate;

import static io.nvmeof.config.field.ConfigException.invalid;

import io.vertx.core.http.HttpMethod;
import java.util.regex.Pattern;

/** Refuses a path that the router would tidy into that of another object, such as a host's into its subsystem's. */
final class RequestPaths {
    private static final Pattern DOTS = Pattern.compile("/(\\.|%2[eE]){1,2}(/|$)");
    private static final Pattern BAD_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

    /** Slashes that are doubled where a base URL was joined to a route leave out no name. */
    private static final Pattern BASE = Pattern.compile("^/+api/+v1/+");

    private RequestPaths() {}

    static void check(HttpMethod method, String path) {
        if (path.contains(";")) {
            throw invalid("", "write a ';' in a name as %3B");
        }
        if (BAD_ESCAPE.matcher(path).find()) {
            throw invalid("", "write a '%' in a name as %25");
        }
        if (DOTS.matcher(path).find()) {
            throw invalid("", "'.' and '..' cannot be names in a path");
        }
        if (BASE.matcher(path).replaceFirst("").contains("//")) {
            throw invalid("", "a name in the path is empty");
        }
        // It is also what curl and most libraries make of .../hosts/.. before they send it.
        if (method.equals(HttpMethod.DELETE) && path.endsWith("/")) {
            throw invalid("", "the path of a DELETE must end with a name, not with '/'");
        }
    }
}
