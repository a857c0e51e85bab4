package io.nvmeof.volume;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.sys.Descriptors;

/** Refuses more open files and devices than the next start could open while it also serves its ports. */
public record BackendLimits(Descriptors descriptors, int reactors) {
    private long most() {
        return descriptors.backends(reactors);
    }

    /** Over the limit, as after it was lowered, every change but one that adds to the count goes through. */
    public void check(Configuration before, Configuration after) {
        long wanted = count(after);
        if (wanted > most() && wanted > count(before)) {
            throw new ConfigException(
                    ConfigException.Kind.NOT_STORED,
                    "%d files and devices would be open, and a limit of %d file descriptors has room for %d; %s"
                            .formatted(wanted, descriptors.limit(), most(), Descriptors.REMEDY));
        }
    }

    private static long count(Configuration config) {
        return config.subsystems().values().stream()
                .flatMap(subsystem -> subsystem.namespaces().values().stream())
                .filter(namespace ->
                        namespace.enabled() && namespace.backend().type().hasPath())
                .count();
    }
}
