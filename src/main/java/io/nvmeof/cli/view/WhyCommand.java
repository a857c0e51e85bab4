package io.nvmeof.cli.view;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Units;
import io.nvmeof.config.field.Fields;
import io.nvmeof.machine.Finding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Explain why a host cannot connect, or gets no disk.")
public final class WhyCommand extends Task {
    private static final int RECENT_REFUSALS = 3;

    @Parameters(paramLabel = "HOST-NQN")
    String host = "";

    private final List<Finding> findings = new ArrayList<>();

    @Override
    protected void run() {
        host = Fields.trim(host);
        Node profile = api().find(Client.path("hosts", host)).object();
        List<Node> listeners = api().get("/listeners").list();
        Disks disks = Disks.of(api());
        List<Node> open = disks.subsystems().stream()
                .filter(subsystem -> subsystem.is("allowAnyHost") || lists(subsystem, profile))
                .toList();
        listeners.forEach(listener -> findings.add(Findings.of(listener)));
        if (listeners.isEmpty()) {
            findings.add(Finding.failed("listener", "the target has no listener", "nvmeof export makes one"));
        }
        if (open.isEmpty()) {
            findings.add(Finding.failed(
                    "access",
                    "no subsystem allows this host" + nearMiss(disks.subsystems()),
                    "nvmeof export NAME --host " + Units.word(host)));
        }
        open.forEach(subsystem -> checkSubsystem(subsystem, profile, listeners, disks.connections()));
        if (profile.is("suspended")) {
            findings.add(
                    Finding.failed("host", "it is suspended, so its I/O waits", "nvmeof resume " + Units.word(host)));
        } else if (profile.at("limits").exists()) {
            findings.add(Finding.ok("host", "it is limited to " + Units.limits(profile.at("limits"))));
        }
        if (api().get("/drain").is("drained")) {
            findings.add(Finding.failed("drain", "the node is drained, so all I/O waits", "nvmeof drain --undo"));
        }
        checkEvents(disks.connections());
        if (Findings.show(findings, terminal())) {
            reportProblem();
        }
    }

    private boolean lists(Node subsystem, Node profile) {
        return entryIn(subsystem).exists()
                || !Collections.disjoint(subsystem.texts("hostGroups"), profile.texts("groups"));
    }

    private Node entryIn(Node subsystem) {
        return subsystem.list("hosts").stream()
                .filter(entry -> entry.text("hostNqn").equals(host))
                .findAny()
                .orElse(Node.NOTHING);
    }

    private String nearMiss(List<Node> subsystems) {
        return subsystems.stream()
                .flatMap(subsystem -> subsystem.list("hosts").stream())
                .map(entry -> entry.text("hostNqn"))
                .filter(host::equalsIgnoreCase)
                .findAny()
                .map(other -> ", but one lists " + other + ", and letter case counts")
                .orElse("");
    }

    private void checkSubsystem(Node subsystem, Node profile, List<Node> listeners, List<Node> connections) {
        String nqn = subsystem.text("nqn");
        long connected = connections.stream()
                .filter(connection -> connection.text("hostNqn").equals(host)
                        && connection.text("subsystemNqn").equals(nqn))
                .count();
        Node keys = entryIn(subsystem).is("authRequired") || !lists(subsystem, profile) ? entryIn(subsystem) : profile;
        if (keys.is("authRequired") && !keys.is("status", "hasKey")) {
            findings.add(Finding.failed(
                    "key",
                    nqn + " wants a key of it, and the target has none",
                    keys.equals(profile)
                            ? "nvmeof host " + Units.word(host) + " --key-file FILE"
                            : "set the dhchapKey of its entry in that subsystem"));
        } else {
            findings.add(Finding.ok(
                    "access",
                    nqn + " allows it" + (keys.is("authRequired") ? " with its key" : "")
                            + (connected == 0
                                    ? ", and it is not connected"
                                    : ", and it is connected on " + connected
                                            + (connected == 1 ? " path" : " paths"))));
        }
        List<Node> serving = listeners.stream()
                .filter(listener -> subsystem.admits("listeners", listener.text("name")))
                .toList();
        if (serving.isEmpty() && !listeners.isEmpty()) {
            findings.add(
                    Finding.failed("listener", "no listener serves " + nqn, "add one to the subsystem's listeners"));
        }
        if (subsystem.is("suspended")) {
            findings.add(Finding.failed(
                    "disk",
                    nqn + " is suspended, as during a move",
                    "repeat the move, or end it with nvmeof move --abort"));
        }
        checkDisks(subsystem, serving);
    }

    private void checkDisks(Node subsystem, List<Node> serving) {
        List<Node> seen = subsystem.list("namespaces").stream()
                .filter(disk -> disk.is("enabled") && disk.admits("hosts", host))
                .toList();
        if (seen.isEmpty()) {
            findings.add(Finding.warning(
                    "disk",
                    subsystem.text("nqn") + " shows it no disk",
                    "add or enable a namespace, or put the host in a namespace's hosts"));
        }
        for (Node disk : seen) {
            if (disk.text("status", "state").equals("unavailable")) {
                findings.add(Finding.failed(
                        "disk",
                        Disks.nameOf(disk) + " is unavailable: " + disk.text("status", "reason"),
                        "put its backend back, or see docs/identity.md"));
            } else if (!serving.isEmpty()
                    && serving.stream()
                            .allMatch(listener -> listener.text("anaStates", disk.text("anaGroup"))
                                    .equals("inaccessible"))) {
                findings.add(Finding.failed(
                        "disk",
                        Disks.nameOf(disk) + " is inaccessible on every listener",
                        "change the listeners' anaStates"));
            }
        }
    }

    /** A refusal counts until the host has connected to that subsystem. */
    private void checkEvents(List<Node> connections) {
        Map<String, Node> lastBySubsystem = new LinkedHashMap<>();
        Node unnamed = Node.NOTHING;
        for (Node event : api().get("/events").list()) {
            boolean failed = Set.of("connect_refused", "connect_failed", "connect_abandoned", "protocol_error")
                    .contains(event.text("type"));
            if (event.text("details", "hostNqn").equals(host)
                    && (failed || event.text("type").equals("controller_connected"))) {
                lastBySubsystem.remove(event.text("details", "subsystemNqn"));
                lastBySubsystem.put(event.text("details", "subsystemNqn"), event);
            } else if (failed) {
                unnamed = event;
            }
        }
        List.copyOf(lastBySubsystem.values()).reversed().stream()
                .filter(event -> !event.text("type").equals("controller_connected"))
                .limit(RECENT_REFUSALS)
                .forEach(event -> findings.add(Finding.failed(
                        "refusal",
                        describe(event) + " for " + event.text("details", "subsystemNqn") + ": " + event.text("reason"),
                        "compare the host's -n, -a and --dhchap-secret with the lines above, and connect again")));
        if (lastBySubsystem.isEmpty()
                && connections.stream()
                        .noneMatch(connection -> connection.text("hostNqn").equals(host))) {
            String other = unnamed.exists()
                    ? "; the last that failed was " + describe(unnamed) + ", as '" + unnamed.text("details", "hostNqn")
                            + "': " + unnamed.text("reason")
                    : "";
            findings.add(
                    Finding.warning(
                            "network",
                            "no recent connect has come under this NQN" + other,
                            "on the host, check /etc/nvme/hostnqn, modprobe nvme-rdma or nvme-tcp, and ping the listener's address"));
        }
    }

    private static String describe(Node event) {
        return "at " + event.text("time") + " from " + event.text("details", "hostAddress");
    }
}
