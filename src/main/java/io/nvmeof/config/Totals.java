package io.nvmeof.config;

import java.math.BigInteger;

/**
 * How much some subsystems hold of all that has a limit.
 *
 * @param namespaceHosts the entries of all namespaces' lists of hosts
 * @param openBackends the files and devices of enabled namespaces
 */
public record Totals(int namespaces, int hosts, int namespaceHosts, int openBackends, BigInteger memoryBytes) {
    static final Totals NONE = new Totals(0, 0, 0, 0, BigInteger.ZERO);

    static Totals of(SubsystemConfig subsystem) {
        int namespaceHosts = 0;
        int open = 0;
        BigInteger memory = BigInteger.ZERO;
        for (NamespaceConfig namespace : subsystem.namespaces().values()) {
            namespaceHosts += namespace.hosts() == null ? 0 : namespace.hosts().size();
            switch (namespace.backend()) {
                case BackendConfig.File _, BackendConfig.Device _, BackendConfig.Volume _ ->
                    open += namespace.enabled() ? 1 : 0;
                case BackendConfig.Memory(Long size) -> memory = memory.add(BigInteger.valueOf(size));
                case BackendConfig.Null _ -> {}
            }
        }
        return new Totals(subsystem.namespaces().size(), subsystem.hosts().size(), namespaceHosts, open, memory);
    }

    Totals replace(Totals gone, Totals come) {
        return new Totals(
                namespaces - gone.namespaces + come.namespaces,
                hosts - gone.hosts + come.hosts,
                namespaceHosts - gone.namespaceHosts + come.namespaceHosts,
                openBackends - gone.openBackends + come.openBackends,
                memoryBytes.subtract(gone.memoryBytes).add(come.memoryBytes));
    }
}
