package io.nvmeof.config;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.IdentifyController;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A set of namespaces, and who may reach it through which listeners.
 *
 * @param listeners names, sorted; null means every listener
 * @param hostGroups sorted; null for none
 */
public record SubsystemConfig(
        String nqn,
        boolean allowAnyHost,
        @Nullable List<String> listeners,
        String serial,
        String model,
        int controllerIdMin,
        int controllerIdMax,
        @Nullable List<String> hostGroups,
        boolean suspended,
        @Nullable String suspendedBy,
        SortedMap<Integer, NamespaceConfig> namespaces,
        SortedMap<String, HostConfig> hosts,
        @Nullable String file)
        implements Owned<SubsystemConfig> {

    private static final String DEFAULT_MODEL = "nvmeof-target";
    private static final SecureRandom RANDOM = new SecureRandom();

    public SubsystemConfig {
        namespaces = Collections.unmodifiableSortedMap(new TreeMap<>(namespaces));
        hosts = Collections.unmodifiableSortedMap(new TreeMap<>(hosts));
    }

    /** Takes the subsystem's own fields from {@code spec}, and its namespaces and hosts from {@code old}. */
    public static SubsystemConfig from(
            String nqn, SubsystemSpec spec, @Nullable SubsystemConfig old, @Nullable String file) {
        Fields.matches("nqn", spec.nqn(), nqn);
        if (nqn.equals(ConnectData.DISCOVERY_NQN)) {
            throw ConfigException.invalid("nqn", "is that of the discovery service");
        }
        String serial = spec.serial();
        if (serial == null) {
            serial = old != null ? old.serial : HexFormat.of().toHexDigits(RANDOM.nextLong());
        }
        int min = Fields.inRange(
                "controllerIdMin", requireNonNullElse(spec.controllerIdMin(), 1), 1, ConnectData.MAX_CONTROLLER_ID);
        int max = requireNonNullElse(spec.controllerIdMax(), ConnectData.MAX_CONTROLLER_ID);
        List<String> groups = HostProfile.groupsIn("hostGroups", spec.hostGroups());
        // It may be all that keeps hosts off a copy of a disk that has moved, so an omission does not end it.
        boolean suspended = requireNonNullElse(spec.suspended(), old != null && old.suspended);
        return new SubsystemConfig(
                Fields.nqn("nqn", nqn),
                Boolean.TRUE.equals(spec.allowAnyHost()),
                spec.listeners() == null ? null : List.copyOf(new TreeSet<>(spec.listeners())),
                Fields.ascii("serial", serial, IdentifyController.SN_BYTES),
                Fields.ascii("model", requireNonNullElse(spec.model(), DEFAULT_MODEL), IdentifyController.MN_BYTES),
                min,
                Fields.inRange("controllerIdMax", max, min, ConnectData.MAX_CONTROLLER_ID),
                groups.isEmpty() ? null : groups,
                suspended,
                suspended ? suspendedBy(spec, old) : null,
                old == null ? new TreeMap<>() : old.namespaces,
                old == null ? new TreeMap<>() : old.hosts,
                file);
    }

    private static @Nullable String suspendedBy(SubsystemSpec spec, @Nullable SubsystemConfig old) {
        if (spec.suspendedBy() == null) {
            return old == null ? null : old.suspendedBy;
        }
        return Fields.text("suspendedBy", spec.suspendedBy(), Limits.LABEL_BYTES);
    }

    public SubsystemConfig withMembers(
            SortedMap<Integer, NamespaceConfig> newNamespaces, SortedMap<String, HostConfig> newHosts) {
        return with(newNamespaces, newHosts, file);
    }

    public SubsystemConfig withoutHosts(List<String> hostNqns) {
        SortedMap<String, HostConfig> rest = new TreeMap<>(hosts);
        rest.keySet().removeAll(Set.copyOf(hostNqns));
        return withMembers(namespaces, rest);
    }

    public boolean hasMembers() {
        return !namespaces.isEmpty() || !hosts.isEmpty();
    }

    /** The same subsystem, owned by the API and open only to the hosts on its list. */
    public SubsystemConfig orphaned() {
        return new SubsystemConfig(
                nqn,
                false,
                listeners,
                serial,
                model,
                controllerIdMin,
                controllerIdMax,
                null,
                suspended,
                suspendedBy,
                namespaces,
                hosts,
                null);
    }

    @Override
    public SubsystemConfig withFile(@Nullable String newFile) {
        return with(namespaces, hosts, newFile);
    }

    private SubsystemConfig with(
            SortedMap<Integer, NamespaceConfig> newNamespaces,
            SortedMap<String, HostConfig> newHosts,
            @Nullable String newFile) {
        return new SubsystemConfig(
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
                newHosts,
                newFile);
    }

    /** Its listeners' names, without those that were deleted. */
    @Nullable
    public List<String> listenersAmong(Map<String, ListenerConfig> existing) {
        return listeners == null
                ? null
                : listeners.stream().filter(existing::containsKey).toList();
    }

    @Override
    public SubsystemSpec ownSpec() {
        return new SubsystemSpec(
                nqn,
                allowAnyHost,
                listeners,
                serial,
                model,
                controllerIdMin,
                controllerIdMax,
                hostGroups,
                suspended ? Boolean.TRUE : null,
                suspendedBy,
                null,
                null);
    }

    @Override
    public SubsystemSpec spec() {
        return ownSpec()
                .withMembers(
                        namespaces.values().stream().map(NamespaceConfig::spec).toList(),
                        hosts.values().stream().map(HostConfig::spec).toList());
    }
}
