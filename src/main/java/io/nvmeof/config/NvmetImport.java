package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.nvme.ConnectData;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

    private final Draft draft;
    private final Probe probe;
    private final NvmetHosts hosts;
    private final NvmetPorts ports;

    private NvmetImport(Draft draft, NvmetNode root, boolean merge, Probe probe) {
        this.draft = draft;
        this.probe = probe;
        hosts = new NvmetHosts(draft, root.objects("hosts"));
        ports = new NvmetPorts(draft, merge, root.objects("ports"));
    }

    public static void apply(Draft draft, JsonNode saved, boolean merge, Probe probe) {
        NvmetNode root = new NvmetNode("", saved);
        if (root.has("listeners") || !(root.has("subsystems") || root.has("ports") || root.has("hosts"))) {
            throw invalid("", "this is not a file of nvmetcli, which has hosts, ports and subsystems");
        }
        new NvmetImport(draft, root, merge, probe).apply(root, merge);
    }

    private void apply(NvmetNode root, boolean merge) {
        // Before the disks are asked about each one.
        int namespaces = root.objects("subsystems").stream()
                .mapToInt(subsystem -> subsystem.objects("namespaces").size())
                .sum();
        if (namespaces > Limits.NAMESPACES) {
            throw conflict("the file has " + namespaces + " namespaces; the limit is " + Limits.NAMESPACES);
        }
        List<SubsystemSpec> subsystems =
                root.objects("subsystems").stream().map(this::readSubsystem).toList();
        ports.unclaimed().forEach(nqn -> draft.warn("a port names " + quote(nqn) + ", which is not in the file"));
        warnUnless(root.group("discovery"), "nqn", ConnectData.DISCOVERY_NQN);
        root.unread().forEach(field -> draft.warn(field + " is not known, and is not carried over"));
        draft.putWhole(new ConfigSpec(ports.listeners(), ports.referrals(), subsystems), merge);
        subsystems.forEach(this::refuseWiderAccess);
    }

    private SubsystemSpec readSubsystem(NvmetNode subsystem) {
        String nqn = subsystem.requiredText("nqn");
        NvmetNode attributes = subsystem.group("attr");
        List<String> listeners = ports.claim(nqn);
        if (listeners.isEmpty()) {
            draft.warn("subsystem " + quote(nqn) + " is on no RDMA port, so no host can reach it");
        }
        if (attributes.text("serial") == null) {
            draft.warn("subsystem " + quote(nqn) + " has no serial in the file, so hosts will see a new one");
        }
        warnOfLosses(subsystem, attributes);
        List<NamespaceSpec> namespaces = new ArrayList<>();
        for (NvmetNode namespace : subsystem.objects("namespaces")) {
            readNamespace(nqn, namespace, listeners).ifPresent(namespaces::add);
        }
        return new SubsystemSpec(
                nqn,
                attributes.flag("allow_any_host"),
                listeners,
                attributes.text("serial"),
                requireNonNullElse(attributes.text("model"), "Linux"),
                attributes.integer("cntlid_min"),
                attributes.integer("cntlid_max"),
                namespaces,
                hosts.allowedBy(nqn, subsystem));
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

    private Optional<NamespaceSpec> readNamespace(String nqn, NvmetNode namespace, List<String> listeners) {
        NamespaceKey key = new NamespaceKey(nqn, Fields.required(namespace.pathOf("nsid"), namespace.integer("nsid")));
        NvmetNode device = namespace.group("device");
        boolean enabled = namespace.flag("enable");
        if (!enabled && device.text("path") == null) {
            draft.warn(key + " is disabled and has no device path, so it is not carried over");
            namespace.ignoreAll();
            return Optional.empty();
        }
        int anaGroup = anaGroup(namespace);
        ports.serveGroup(listeners, anaGroup);
        warnIfSet(namespace.group("resv"), "enable", "any reservation that hosts hold now");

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
                enabled,
                anaGroup,
                false,
                null));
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

    /** nvmetcli saves the group twice, and restores {@code ana_grpid} last. It is 0 if the kernel had no ANA. */
    private static int anaGroup(NvmetNode namespace) {
        Integer nested = namespace.group("ana").integer("grpid");
        int group = requireNonNullElse(namespace.integer("ana_grpid"), requireNonNullElse(nested, 0));
        return group == 0
                ? NamespaceConfig.DEFAULT_ANA_GROUP
                : Fields.inRange(namespace.pathOf("ana_grpid"), group, 1, Limits.ANA_GROUPS);
    }

    /** A merge keeps hosts and namespaces that the file does not have, and the two together open more than it states. */
    private void refuseWiderAccess(SubsystemSpec stated) {
        String nqn = requireNonNull(stated.nqn());
        SubsystemConfig result = requireNonNull(draft.subsystems.get(nqn));
        Set<String> hostNqns = new TreeSet<>(result.hosts().keySet());
        requireNonNull(stated.hosts()).forEach(host -> hostNqns.remove(host.hostNqn()));
        Set<Integer> nsids = new TreeSet<>(result.namespaces().keySet());
        requireNonNull(stated.namespaces()).forEach(namespace -> nsids.remove(namespace.nsid()));
        if (!hostNqns.isEmpty() || !nsids.isEmpty()) {
            String extra = hostNqns.isEmpty()
                    ? "namespace " + nsids.iterator().next()
                    : "host " + quote(hostNqns.iterator().next());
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
