package io.nvmeof.sys.rdma;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What sysfs says of RDMA devices. A device can go at any moment, so a file that cannot be read is just absent. */
public record RdmaSysfs(Path classes) {
    public static final RdmaSysfs SYSTEM = new RdmaSysfs(Path.of("/sys/class"));

    /** The device's name now; udev may have renamed it since it was opened. */
    Optional<String> deviceName(String verbsNode) {
        return read(classes.resolve("infiniband_verbs", verbsNode, "ibdev"));
    }

    /** Goes by the verbs nodes, because a removed device stays under {@code infiniband} until it is released. */
    boolean offers(String name, String guid) {
        return list(classes.resolve("infiniband_verbs")).stream()
                .flatMap(node -> deviceName(node).stream())
                .anyMatch(other -> other.equals(name) || guid(other).equals(Optional.of(guid)));
    }

    Optional<String> guid(String device) {
        return read(classes.resolve("infiniband", device, "node_guid"));
    }

    /** Goes by the first port. */
    boolean isEthernet(String device) {
        return read(classes.resolve("infiniband", device, "ports", "1", "link_layer"))
                .equals(Optional.of("Ethernet"));
    }

    /** The network interfaces of an adapter's PCI function. */
    List<String> interfaces(String device) {
        return list(classes.resolve("infiniband", device, "device", "net"));
    }

    /** The number in a file under the port's folder. */
    public Optional<Long> portCounter(String device, int port, String file) {
        // A driver that lacks a standard counter writes "N/A".
        return read(classes.resolve("infiniband", device, "ports", Integer.toString(port), file))
                .filter(text -> text.matches("\\d{1,18}"))
                .map(Long::valueOf);
    }

    private static Optional<String> read(Path file) {
        try {
            return Optional.of(Files.readString(file).strip());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static List<String> list(Path folder) {
        String[] names = folder.toFile().list();
        return names == null ? List.of() : List.of(names);
    }
}
