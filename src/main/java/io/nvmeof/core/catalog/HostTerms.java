package io.nvmeof.core.catalog;

import io.nvmeof.core.limit.RateLimit;
import org.jspecify.annotations.Nullable;

/**
 * How one host is served in one subsystem.
 *
 * @param suspended whether all its paths are inaccessible, on which a host waits and does not fail
 */
public record HostTerms(boolean suspended, @Nullable RateLimit limit) {
    public static final HostTerms FREE = new HostTerms(false, null);
}
