package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subsystem as an operator writes it. */
@JsonIgnoreProperties("status")
public record SubsystemSpec(
        @Nullable String nqn,
        @Nullable Boolean allowAnyHost,
        @Nullable List<String> listeners,
        @Nullable String serial,
        @Nullable String model,
        @Nullable Integer controllerIdMin,
        @Nullable Integer controllerIdMax,
        @Nullable List<String> hostGroups,
        @Nullable Boolean suspended,
        @Nullable String suspendedBy,
        @Nullable List<NamespaceSpec> namespaces,
        @Nullable List<HostSpec> hosts) {

    /** The subsystem's own fields, with the given namespaces and hosts. */
    public SubsystemSpec withMembers(@Nullable List<NamespaceSpec> newNamespaces, @Nullable List<HostSpec> newHosts) {
        return new SubsystemSpec(
                nqn,
                allowAnyHost,
                listeners,
                serial,
                model,
                controllerIdMin,
                controllerIdMax,
                hostGroups,
                suspended,
                suspendedBy,
                newNamespaces,
                newHosts);
    }

    public SubsystemSpec withListeners(@Nullable List<String> names) {
        return new SubsystemSpec(
                nqn,
                allowAnyHost,
                names,
                serial,
                model,
                controllerIdMin,
                controllerIdMax,
                hostGroups,
                suspended,
                suspendedBy,
                namespaces,
                hosts);
    }

    public boolean hasOnlyMembers() {
        return equals(new SubsystemSpec(nqn, null, null, null, null, null, null, null, null, null, namespaces, hosts));
    }
}
