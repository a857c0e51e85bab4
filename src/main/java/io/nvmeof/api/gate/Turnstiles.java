package io.nvmeof.api.gate;

import io.nvmeof.http.Turnstile;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.regex.Pattern;

/**
 * Decides how many requests run at once. Changes, long replies and short ones each have a turnstile, so that a crowd of
 * one kind holds up no other. So have changes to hosts, since all other changes may be waiting for a hung mount, and so
 * have reads of pools and of the audit log, which ask their disks.
 * Together they take well under half of the worker threads, and health has the rest.
 */
final class Turnstiles {
    static final int MAX_WAITING = 1536;

    private static final int AT_ONCE = 32;
    private static final int SHORT_AT_ONCE = 8;

    /** Of the turnstile's {@link #AT_ONCE}. Other long replies are made as they are sent, but this one is built first. */
    private static final int WHOLE_CONFIGURATION = 8;

    /** A parsed body is many times its size, so no two of the heaviest pass at once. */
    private static final int HEAVIEST_CHANGE = 20;

    private static final int BODY_BYTES_PER_WEIGHT = 64 << 10;

    private static final Pattern CONFIG = Pattern.compile("/api/v1/config(/backup)?/?");
    private static final Pattern HOST =
            Pattern.compile("/api/v1/((subsystems/[^/]+/hosts|hosts|tokens|connections)/[^/]+|drain)/?");
    private static final Pattern LONG = Pattern.compile(
            "/api/v1/(events|connections|storage|hosts|drain|subsystems(/[^/]+(/namespaces|/hosts)?)?)/?");

    private static final Pattern POOLS = Pattern.compile("/api/v1/(pools|volumes)(/.*)?");

    private final Turnstile changes = new Turnstile("changes", AT_ONCE, MAX_WAITING);
    private final Turnstile hostChanges = new Turnstile("changes to hosts", SHORT_AT_ONCE, MAX_WAITING);
    private final Turnstile longReads = new Turnstile("requests for lists", AT_ONCE, MAX_WAITING);
    private final Turnstile shortReads = new Turnstile("requests to read", SHORT_AT_ONCE, MAX_WAITING);

    private final Turnstile poolReads = new Turnstile("requests to read pools", SHORT_AT_ONCE, MAX_WAITING);

    private final Turnstile auditReads = new Turnstile("requests for the audit log", 2, MAX_WAITING);

    Future<Turnstile.Turn> enter(RoutingContext context, int bodyBytes) {
        HttpMethod method = context.request().method();
        String path = context.normalizedPath();
        boolean wholeConfiguration = CONFIG.matcher(path).matches();
        if (!method.equals(HttpMethod.GET) && !method.equals(HttpMethod.HEAD)) {
            // Aliases let a short text in YAML stand for a large document.
            int weight = wholeConfiguration || (bodyBytes > 0 && Call.isYaml(context))
                    ? HEAVIEST_CHANGE
                    : Math.min(1 + bodyBytes / BODY_BYTES_PER_WEIGHT, HEAVIEST_CHANGE);
            return (weight == 1 && HOST.matcher(path).matches() ? hostChanges : changes).enter(context, weight);
        }
        if (path.startsWith("/api/v1/audit")) {
            return auditReads.enter(context, 1);
        }
        if (wholeConfiguration) {
            return longReads.enter(context, WHOLE_CONFIGURATION);
        }
        if (POOLS.matcher(path).matches()) {
            return poolReads.enter(context, 1);
        }
        return (LONG.matcher(path).matches() ? longReads : shortReads).enter(context, 1);
    }
}
