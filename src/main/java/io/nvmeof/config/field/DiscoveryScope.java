package io.nvmeof.config.field;

/** The paths that discovery tells of, to a host that asks through one listener. */
public enum DiscoveryScope {
    /** Those through every listener. */
    ALL,
    /** Only those through that listener. */
    OWN
}
