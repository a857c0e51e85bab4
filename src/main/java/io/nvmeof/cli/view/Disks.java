package io.nvmeof.cli.view;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A target's namespaces, joined with the hosts that are connected to them. */
record Disks(List<Node> subsystems, List<Node> connections) {
    static Disks of(Client api) {
        return new Disks(api.get("/subsystems").list(), api.get("/connections").list());
    }

    /** What operators call a namespace: its volume, its path, or its kind. */
    static String nameOf(Node namespace) {
        Node backend = namespace.at("backend");
        return Stream.of("volume", "path", "type")
                .map(backend::text)
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
    }

    /** One for each namespace. */
    List<Node> rows() {
        Map<String, Set<String>> connected = connections.stream()
                .collect(Collectors.groupingBy(
                        connection -> connection.text("subsystemNqn"),
                        Collectors.mapping(
                                connection -> connection.text("hostNqn"), Collectors.toCollection(TreeSet::new))));
        List<Node> rows = new ArrayList<>();
        for (Node subsystem : subsystems) {
            for (Node namespace : subsystem.list("namespaces")) {
                rows.add(Node.object()
                        .with("name", nameOf(namespace))
                        .with("sizeBytes", namespace.number("status", "sizeBytes"))
                        .with("state", subsystem.is("suspended") ? "suspended" : namespace.text("status", "state"))
                        .with("reason", namespace.at("status", "reason"))
                        .with("subsystem", subsystem.text("nqn"))
                        .with("nsid", namespace.number("nsid"))
                        .with("limits", namespace.at("limits"))
                        .with(
                                "hosts",
                                connected.getOrDefault(subsystem.text("nqn"), Set.of()).stream()
                                        .filter(host -> namespace.admits("hosts", host))
                                        .toList()));
            }
        }
        return rows;
    }

    /**
     * One for each host and subsystem, with what all its connections have carried.
     *
     * @param earlier the connections as they were before, whose counts are taken off
     */
    List<Node> uses(List<Node> earlier) {
        Map<String, Node> byNqn = subsystems.stream()
                .collect(Collectors.toMap(subsystem -> subsystem.text("nqn"), subsystem -> subsystem));
        Map<Long, Node> before = earlier.stream()
                .collect(Collectors.toMap(connection -> connection.number("id"), connection -> connection));
        Map<List<String>, Node> uses = new LinkedHashMap<>();
        for (Node connection : connections) {
            String host = connection.text("hostNqn");
            Node subsystem = byNqn.get(connection.text("subsystemNqn"));
            if (subsystem != null) {
                List<String> key = List.of(host, subsystem.text("nqn"));
                Node use = uses.getOrDefault(key, Node.object());
                use = use.with("host", host)
                        .with("subsystem", subsystem.text("nqn"))
                        .with(
                                "disks",
                                subsystem.list("namespaces").stream()
                                        .filter(disk -> disk.admits("hosts", host))
                                        .map(Disks::nameOf)
                                        .toList())
                        .with("paths", use.number("paths") + 1);
                Node old = before.getOrDefault(connection.number("id"), Node.NOTHING);
                for (String count : List.of("commands", "readBytes", "writtenBytes", "errors")) {
                    use = use.with(
                            count,
                            use.number(count) + Math.max(0, connection.number("io", count) - old.number("io", count)));
                }
                uses.put(key, use);
            }
        }
        return List.copyOf(uses.values());
    }
}
