package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.output.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What keeps a volume from being moved. All of it is looked for before anything is changed. */
record MoveChecks(Client from, Client to, Node volume, Node subsystem) {
    /** Returns the hosts that have a limit on the old target, and none on the new. */
    List<String> run(boolean dropsSnapshots) {
        Node namespace = subsystem.list("namespaces").stream().findFirst().orElse(Node.NOTHING);
        refuseIf(
                !dropsSnapshots && !volume.list("snapshots").isEmpty(),
                "it has snapshots, which do not move; delete them, or add --force");
        refuseIf(volume.list("status", "usedBy").size() > 1, "several namespaces have it");
        refuseIf(subsystem.list("namespaces").size() > 1, "its subsystem has other disks, which would pause with it");
        refuseIf(namespace.is("shared"), "another target serves it too; drain this one instead");
        refuseIf(
                namespace.exists() && !namespace.text("status", "state").equals("available"),
                "its namespace is " + namespace.text("status", "state"));
        refuseIf(
                namespace.at("status", "reservations").exists(),
                "hosts have reservation keys on it, which do not move");
        Stream.concat(Stream.of(volume, subsystem, namespace), subsystem.list("hosts").stream())
                .forEach(object -> refuseIf(
                        object.at("status", "file").exists(),
                        "the file " + object.text("status", "file") + " defines a part of it"));
        if (!subsystem.exists()) {
            return List.of();
        }
        refuseIf(to.get("/drain").is("drained"), "the other target is drained");
        return checkHosts(profilesOf(from), profilesOf(to));
    }

    private static Map<String, Node> profilesOf(Client api) {
        return api.get("/hosts").list().stream().collect(Collectors.toMap(host -> host.text("hostNqn"), host -> host));
    }

    /** No key can be read, so none can be copied. The other target must let in the same hosts, and on no easier terms. */
    private List<String> checkHosts(Map<String, Node> here, Map<String, Node> there) {
        Map<String, Node> entries =
                subsystem.list("hosts").stream().collect(Collectors.toMap(host -> host.text("hostNqn"), host -> host));
        Set<String> hosts = new TreeSet<>(entries.keySet());
        hosts.addAll(here.keySet());
        hosts.addAll(there.keySet());
        List<String> unlimited = new ArrayList<>();
        for (String host : hosts) {
            Node entry = entries.getOrDefault(host, Node.NOTHING);
            Node old = here.getOrDefault(host, Node.NOTHING);
            Node next = there.getOrDefault(host, Node.NOTHING);
            boolean listed = entry.exists() || isInAGroup(old);
            refuseIf(
                    !entry.exists() && isInAGroup(old) != isInAGroup(next),
                    "the groups of " + host + " differ on the two targets");
            refuseIf(
                    listed && (entry.is("authRequired") || old.is("authRequired")) && !next.is("authRequired"),
                    host + " needs a key; give it to the other target with: nvmeof --target NAME host "
                            + Units.word(host) + " --key-file FILE");
            if (listed && old.at("limits").exists() && !next.at("limits").exists()) {
                unlimited.add(host);
            }
            refuseIf(
                    (listed || subsystem.is("allowAnyHost")) && old.is("suspended") != next.is("suspended"),
                    host + " is suspended on only one of the targets");
        }
        return unlimited;
    }

    private boolean isInAGroup(Node profile) {
        return !Collections.disjoint(subsystem.texts("hostGroups"), profile.texts("groups"));
    }

    private void refuseIf(boolean condition, String reason) {
        if (condition) {
            throw Failure.refused(volume.text("name") + " cannot move: " + reason);
        }
    }
}
