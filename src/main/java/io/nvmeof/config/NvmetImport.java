package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Carries what {@code nvmetcli save} wrote into a draft. It refuses whatever would give wider access, or other disk
 * identities, than the file states; any lesser loss is a warning.
 */
public final class NvmetImport {
    /** Looks at the disks, because nvmet saves neither a backend's kind nor the block size that it chose. */
    public interface Probe {
        /** Returns the block size of the file system under a file, or nothing if the path is a block device. */
        OptionalInt fileSystemBlockSize(Path path);
    }

    private static final int DEFAULT_ANA_GROUP = 1;
    private static final List<String> HOST_KEYS = List.of("dhchap_key", "dhchap_ctrl_key", "key", "ctrl_key");

    private record Port(ListenerSpec listener, String name, NvmetNode node, Map<Integer, String> anaStates) {}

    private final Draft draft;
    private final Probe probe;
    private final boolean merge;
    private final List<Port> ports = new ArrayList<>();
    private final Map<String, List<Port>> portsBySubsystem = new LinkedHashMap<>();
    private final Set<String> hostsWithKeys = new HashSet<>();

    private NvmetImport(Draft draft, Probe probe, boolean merge) {
        this.draft = draft;
        this.probe = probe;
        this.merge = merge;
    }

    public static void apply(Draft draft, JsonNode saved, boolean merge, Probe probe) {
        new NvmetImport(draft, probe, merge).apply(new NvmetNode("", saved));
    }

    private void apply(NvmetNode root) {
        if (root.has("listeners") || !(root.has("subsystems") || root.has("ports") || root.has("hosts"))) {
            throw invalid("", "this is not a file of nvmetcli, which has hosts, ports and subsystems");
        }
        root.objects("hosts").forEach(this::readHost);
        root.objects("ports").forEach(this::readPort);
        List<SubsystemSpec> subsystems =
                root.objects("subsystems").stream().map(this::readSubsystem).toList();
        portsBySubsystem
                .keySet()
                .forEach(nqn -> draft.warn("a port names " + quote(nqn) + ", which is not in the file"));
        root.unread().forEach(field -> draft.warn(field + " is not known, and is not carried over"));
        if (hostsWithKeys.isEmpty()
                && subsystems.stream().anyMatch(s -> !List.of().equals(s.hosts()))) {
            draft.warn("the file has no authentication keys, but older nvmetcli saves none: any that nvmet had are not"
                    + " in force here and must be set again");
        }
        draft.putConfig(new ConfigSpec(ports.stream().map(Port::listener).toList(), subsystems), merge);
        subsystems.forEach(this::refuseWiderAccess);
    }

    private void readHost(NvmetNode host) {
        String nqn = host.requiredText("nqn");
        for (NvmetNode place : List.of(host, host.group("attr"), host.group("dhchap"), host.group("auth"))) {
            place.ignore("dhchap_hash", "dhchap_dhgroup", "hash", "dhgroup");
            for (String field : HOST_KEYS) {
                if (place.text(field) != null) {
                    hostsWithKeys.add(nqn);
                }
            }
        }
        host.unread().findFirst().ifPresent(field -> {
            throw invalid(field, "is not known and may be an access rule; remove it to import the host without it");
        });
    }

    private void readPort(NvmetNode port) {
        NvmetNode address = port.group("addr");
        int id = Fields.required(port.pathOf("portid"), port.integer("portid"));
        String transport = address.word("trtype", "no transport");
        String family = address.word("adrfam", "ipv4");
        if (!transport.equals("rdma") || !family.startsWith("ipv") || address.text("traddr") == null) {
            draft.warn("port %d (%s, %s) is not carried over: only RDMA ports with an IP address are"
                    .formatted(id, transport, family));
            port.ignoreAll();
            return;
        }
        if (address.word("treq", "not specified").equals("required")) {
            throw invalid(address.pathOf("treq"), "port " + id + " requires a secure channel, which this target lacks");
        }
        address.ignore("tsas", "portid");
        port.group("param").ignore("inline_data_size", "max_queue_size");
        warnIfSet(port.group("param"), "pi_enable", "protection information");
        for (NvmetNode referral : port.objects("referrals")) {
            draft.warn("referral " + quote(referral.word("name", "")) + " of port " + id + " is not carried over");
            referral.ignoreAll();
        }
        ListenerSpec listener = listener(id, address);
        Port result = new Port(listener, requireNonNull(listener.name()), port, anaStates(port));
        ports.add(result);
        for (String nqn : port.texts("subsystems")) {
            portsBySubsystem.computeIfAbsent(nqn, _ -> new ArrayList<>()).add(result);
        }
    }

    /** Takes the name of a listener that already has the address, so that its connections stay. */
    private ListenerSpec listener(int id, NvmetNode address) {
        ListenerSpec stated = new ListenerSpec(null, address.text("traddr"), address.integer("trsvcid"), null);
        ListenerConfig wanted;
        try {
            wanted = ListenerConfig.from("port-" + id, stated, null);
        } catch (ConfigException e) {
            throw invalid(address.path(), e.getMessage());
        }
        for (ListenerConfig existing : draft.listeners.values()) {
            if (existing.address().equals(wanted.address()) && existing.port() == wanted.port()) {
                return existing.spec();
            }
        }
        String name = wanted.name();
        for (int n = 2; draft.listeners.containsKey(name); n++) {
            name = wanted.name() + "-" + n;
        }
        return new ListenerSpec(name, wanted.address(), wanted.port(), null);
    }

    private static Map<Integer, String> anaStates(NvmetNode port) {
        Map<Integer, String> states = new HashMap<>(Map.of(DEFAULT_ANA_GROUP, "optimized"));
        for (NvmetNode group : port.objects("ana_groups")) {
            states.put(
                    Fields.required(group.pathOf("grpid"), group.integer("grpid")),
                    group.group("ana").word("state", "optimized"));
        }
        return states;
    }

    private SubsystemSpec readSubsystem(NvmetNode subsystem) {
        String nqn = subsystem.requiredText("nqn");
        NvmetNode attributes = subsystem.group("attr");
        List<Port> ownPorts = requireNonNullElse(portsBySubsystem.remove(nqn), List.of());
        if (ownPorts.isEmpty()) {
            draft.warn("subsystem " + quote(nqn) + " is on no RDMA port, so no host can reach it");
        }
        if (attributes.text("serial") == null) {
            draft.warn("subsystem " + quote(nqn) + " has no serial in the file, so hosts will see a new one");
        }
        warnOfLosses(subsystem, attributes);
        List<NamespaceSpec> namespaces = new ArrayList<>();
        for (NvmetNode namespace : subsystem.objects("namespaces")) {
            readNamespace(nqn, namespace, ownPorts).ifPresent(namespaces::add);
        }
        return new SubsystemSpec(
                nqn,
                attributes.flag("allow_any_host"),
                ownPorts.stream().map(Port::name).toList(),
                attributes.text("serial"),
                requireNonNullElse(attributes.text("model"), "Linux"),
                attributes.integer("cntlid_min"),
                attributes.integer("cntlid_max"),
                namespaces,
                allowedHosts(subsystem));
    }

    private void warnOfLosses(NvmetNode subsystem, NvmetNode attributes) {
        // These name the implementation, and no host identifies a disk by them.
        attributes.ignore("version", "firmware");
        warnIfSet(attributes, "pi_enable", "protection information");
        warnUnless(attributes, "ieee_oui", "0x000000");
        warnUnless(attributes, "qid_max", "128");
        warnUnless(attributes, "vendor_id", "0x0");
        warnUnless(attributes, "subsys_vendor_id", "0x0");
        List<NvmetNode> passthru =
                subsystem.isList("passthru") ? subsystem.objects("passthru") : List.of(subsystem.group("passthru"));
        for (NvmetNode controller : passthru) {
            warnIfSet(controller, "enable", "a passed-through controller, with all of its disks,");
            controller.ignoreAll();
        }
    }

    private List<HostSpec> allowedHosts(NvmetNode subsystem) {
        List<String> hosts = subsystem.texts("allowed_hosts");
        String field = subsystem.pathOf("allowed_hosts");
        if (!hosts.isEmpty() && subsystem.group("attr").flag("allow_any_host")) {
            throw invalid(field, "nvmet does not take a list of hosts beside allow_any_host; remove one of the two");
        }
        for (String host : hosts) {
            if (hostsWithKeys.contains(host)) {
                throw invalid(
                        field,
                        "host " + quote(host) + " has an authentication key, which cannot be carried over;"
                                + " without it anyone could connect under that name");
            }
        }
        return hosts.stream().distinct().map(HostSpec::new).toList();
    }

    private Optional<NamespaceSpec> readNamespace(String nqn, NvmetNode namespace, List<Port> ownPorts) {
        NamespaceKey key = new NamespaceKey(nqn, Fields.required(namespace.pathOf("nsid"), namespace.integer("nsid")));
        NvmetNode device = namespace.group("device");
        boolean enabled = namespace.flag("enable");
        if (!enabled && device.text("path") == null) {
            draft.warn(key + " is disabled and has no device path, so it is not carried over");
            namespace.ignoreAll();
            return Optional.empty();
        }
        checkAnaStates(key, namespace, enabled ? ownPorts : List.of());
        warnIfSet(namespace, "resv_enable", "support for reservations");
        warnIfSet(namespace.group("resv"), "enable", "support for reservations");

        String path;
        OptionalInt fileBlockSize;
        try {
            path = BackendConfig.normalise(device.requiredText("path"));
            fileBlockSize = probe.fileSystemBlockSize(Path.of(path));
        } catch (ConfigException e) {
            throw e.about(key);
        }
        // With buffered_io nvmet opens a device as a file in /dev, whose file system has pages for blocks.
        Integer blockSize = namespace.flag("buffered_io") ? NamespaceConfig.MAX_BLOCK_SIZE : null;
        if (fileBlockSize.isPresent()) {
            blockSize = Math.min(fileBlockSize.getAsInt(), NamespaceConfig.MAX_BLOCK_SIZE);
        }
        forgetOtherDisk(key, path);
        String nguid = requireNonNullElse(device.text("nguid"), Identifiers.NO_NGUID);
        return Optional.of(new NamespaceSpec(
                key.nsid(),
                new BackendSpec(fileBlockSize.isPresent() ? "file" : "device", path, null, null),
                blockSize,
                uuid(key, device, nguid),
                nguid,
                Identifiers.NO_EUI64,
                false,
                enabled));
    }

    /** A namespace that had other storage must not lend its block size to the imported one. */
    private void forgetOtherDisk(NamespaceKey key, String path) {
        NamespaceConfig old = draft.before().namespace(key);
        if (old != null && !path.equals(old.backend().path())) {
            draft.deleteNamespace(key);
        }
    }

    /** A host that knows a disk by its NGUID alone would take a new UUID for another disk. */
    private @Nullable String uuid(NamespaceKey key, NvmetNode device, String nguid) {
        if (device.text("uuid") != null) {
            return device.text("uuid");
        }
        if (!Identifiers.hex(device.pathOf("nguid"), nguid, Identifiers.NO_NGUID.length())
                .equals(Identifiers.NO_NGUID)) {
            return Identifiers.NO_UUID;
        }
        draft.warn(key + " has no UUID or NGUID in the file, so it gets a UUID and hosts will see a new disk");
        return null;
    }

    private void checkAnaStates(NamespaceKey key, NvmetNode namespace, List<Port> ownPorts) {
        Integer nested = namespace.group("ana").integer("grpid");
        int group = requireNonNullElse(namespace.integer("ana_grpid"), requireNonNullElse(nested, DEFAULT_ANA_GROUP));
        for (Port port : ownPorts) {
            String state = port.anaStates().getOrDefault(group, "inaccessible");
            if (state.equals("non-optimized")) {
                draft.warn(key + " is non-optimized on " + port.name() + ", but ANA states are not carried over");
            } else if (!state.equals("optimized")) {
                throw invalid(
                        port.node().pathOf("ana_groups"),
                        key + " is " + quote(state)
                                + " on this port, but would be served: ANA states cannot be carried over");
            }
        }
    }

    /** A merge keeps hosts and namespaces that the file does not have, and the two together open more than it states. */
    private void refuseWiderAccess(SubsystemSpec stated) {
        String nqn = requireNonNull(stated.nqn());
        SubsystemConfig result = requireNonNull(draft.subsystems.get(nqn));
        Set<String> hosts = new TreeSet<>(result.hosts().keySet());
        requireNonNull(stated.hosts()).forEach(host -> hosts.remove(host.hostNqn()));
        Set<Integer> nsids = new TreeSet<>(result.namespaces().keySet());
        requireNonNull(stated.namespaces()).forEach(namespace -> nsids.remove(namespace.nsid()));
        if (!hosts.isEmpty() || !nsids.isEmpty()) {
            String extra = hosts.isEmpty()
                    ? "namespace " + nsids.iterator().next()
                    : "host " + quote(hosts.iterator().next());
            throw conflict("subsystem " + quote(nqn) + " would keep " + extra
                    + ", which gives wider access than the file states; delete it first, or import without merge");
        }
    }

    private void warnIfSet(NvmetNode node, String field, String feature) {
        if (node.flag(field)) {
            draft.warn(node.pathOf(field) + " is set, but " + feature + " is not carried over");
        }
    }

    private void warnUnless(NvmetNode node, String field, String kernelDefault) {
        if (!node.word(field, kernelDefault).equals(kernelDefault)) {
            draft.warn(node.pathOf(field) + " is not carried over");
        }
    }
}
