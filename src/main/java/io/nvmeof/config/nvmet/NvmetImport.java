package io.nvmeof.config.nvmet;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.nvme.ConnectData;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Carries what {@code nvmetcli save} wrote into a draft. It refuses whatever would give wider access, or other disk
 * identities, than the file states; any lesser loss is a warning.
 */
public final class NvmetImport {
    /** Until Linux 5.14 a serial was a 64-bit number, and hosts got its bytes as they lay in memory. */
    private static final Pattern NUMERIC_SERIAL = Pattern.compile("(?:0[xX])?(\\p{XDigit}{1,16})");

    /** A file with one of these is from a kernel whose serials are text. */
    private static final List<String> LATER_ATTRIBUTES = List.of("qid_max", "ieee_oui", "firmware");

    private final Draft draft;
    private final NvmetNamespaces namespaces;
    private final NvmetHosts hosts;
    private final NvmetPorts ports;

    private NvmetImport(Draft draft, NvmetNode root, boolean merge, NvmetBackend.Probe probe) {
        this.draft = draft;
        namespaces = new NvmetNamespaces(draft, probe);
        hosts = new NvmetHosts(draft, probe, root.objects("hosts"));
        ports = new NvmetPorts(draft, merge, root.objects("ports"));
    }

    public static void apply(Draft draft, JsonNode saved, boolean merge, NvmetBackend.Probe probe) {
        NvmetNode root = new NvmetNode("", saved);
        if (root.has("listeners") || !(root.has("subsystems") || root.has("ports") || root.has("hosts"))) {
            throw invalid("", "this is not a file of nvmetcli, which has hosts, ports and subsystems");
        }
        new NvmetImport(draft, root, merge, probe).apply(root, merge);
    }

    private void apply(NvmetNode root, boolean merge) {
        // Before the disks are asked about each one.
        int count = root.objects("subsystems").stream()
                .mapToInt(subsystem -> subsystem.objects("namespaces").size())
                .sum();
        if (count > Limits.NAMESPACES) {
            throw conflict("the file has " + count + " namespaces; the limit is " + Limits.NAMESPACES);
        }
        List<SubsystemSpec> subsystems =
                root.objects("subsystems").stream().map(this::readSubsystem).toList();
        ports.unclaimed().forEach(nqn -> draft.warn("a port names " + quote(nqn) + ", which is not in the file"));
        warnUnless(root.group("discovery"), "nqn", ConnectData.DISCOVERY_NQN);
        root.unread().forEach(field -> draft.warn(field + " is not known, and is not carried over"));
        draft.putWhole(new ConfigSpec(ports.listeners(), ports.referrals(), null, null, null, subsystems), merge);
        subsystems.forEach(this::refuseWiderAccess);
    }

    private SubsystemSpec readSubsystem(NvmetNode subsystem) {
        String nqn = subsystem.requiredText("nqn");
        NvmetNode attributes = subsystem.group("attr");
        List<String> listeners = ports.claim(nqn);
        if (listeners.isEmpty()) {
            draft.warn("subsystem " + quote(nqn) + " is on no RDMA or TCP port, so no host can reach it");
        }
        warnOfSerial(nqn, attributes);
        warnOfLosses(attributes);
        warnOfPassthru(nqn, subsystem, !listeners.isEmpty());
        List<NamespaceSpec> disks = subsystem.objects("namespaces").stream()
                .flatMap(namespace -> namespaces.read(nqn, namespace).stream())
                .toList();
        disks.forEach(disk -> ports.serveGroup(listeners, requireNonNull(disk.anaGroup())));
        return new SubsystemSpec(
                nqn,
                attributes.flag("allow_any_host"),
                listeners,
                attributes.text("serial"),
                requireNonNullElse(attributes.text("model"), "Linux"),
                attributes.integer("cntlid_min"),
                attributes.integer("cntlid_max"),
                null,
                null,
                null,
                disks,
                hosts.allowedBy(nqn, subsystem));
    }

    private void warnOfLosses(NvmetNode attributes) {
        // These name the implementation, and no host identifies a disk by them.
        attributes.ignore("version", "firmware");
        if (attributes.flag("pi_enable")) {
            draft.warn(attributes.pathOf("pi_enable") + " is set, but protection information is not carried over");
        }
        warnUnless(attributes, "ieee_oui", "0x000000");
        warnUnless(attributes, "qid_max", "128");
        warnUnless(attributes, "vendor_id", "0x0");
        warnUnless(attributes, "subsys_vendor_id", "0x0");
    }

    private void warnOfSerial(String nqn, NvmetNode attributes) {
        String serial = attributes.text("serial");
        if (serial == null) {
            draft.warn("subsystem " + quote(nqn) + " has no serial in the file, so hosts will see a new one; to keep"
                    + " theirs, import what 'nvmetcli save' writes while nvmet still runs");
            return;
        }
        Matcher number = NUMERIC_SERIAL.matcher(serial);
        if (number.matches() && LATER_ATTRIBUTES.stream().noneMatch(attributes::has)) {
            String shown =
                    HexFormat.of().toHexDigits(Long.reverseBytes(HexFormat.fromHexDigitsToLong(number.group(1))));
            if (!shown.equals(serial)) {
                draft.warn(("subsystem %s gets the serial %s, which nvmet before Linux 5.14 showed as %s; if hosts"
                                + " have that in /dev/disk/by-id, put it in the file to keep their names")
                        .formatted(quote(nqn), quote(serial), quote(shown)));
            }
        }
    }

    /** nvmetcli saves no {@code enable} for a passed-through controller, and before 2025 nothing of it at all. */
    private void warnOfPassthru(String nqn, NvmetNode subsystem, boolean served) {
        List<NvmetNode> controllers =
                subsystem.isList("passthru") ? subsystem.objects("passthru") : List.of(subsystem.group("passthru"));
        for (NvmetNode controller : controllers) {
            if (controller.has("enable")
                    ? controller.flag("enable")
                    : controller.group("device").text("path") != null) {
                draft.warn(controller.path() + " is set, but a passed-through controller, with all of its disks, is"
                        + " not carried over; add each disk to subsystem " + quote(nqn) + " as a device");
            }
            controller.ignoreAll();
        }
        if (served
                && !subsystem.has("passthru")
                && subsystem.isList("namespaces")
                && subsystem.objects("namespaces").isEmpty()) {
            draft.warn("subsystem " + quote(nqn) + " has no namespace; if it had a passed-through controller, which"
                    + " older nvmetcli does not save, its disks are not carried over");
        }
    }

    /** A merge keeps hosts and namespaces that the file does not have, and the two together open more than it states. */
    private void refuseWiderAccess(SubsystemSpec stated) {
        String nqn = requireNonNull(stated.nqn());
        SubsystemConfig result = requireNonNull(draft.subsystems().get(nqn));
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

    private void warnUnless(NvmetNode node, String field, String kernelDefault) {
        if (!node.word(field, kernelDefault).equals(kernelDefault)) {
            draft.warn(node.pathOf(field) + " is not carried over");
        }
    }
}
