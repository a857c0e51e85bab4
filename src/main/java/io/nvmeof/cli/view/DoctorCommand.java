package io.nvmeof.cli.view;

import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Units;
import io.nvmeof.machine.Finding;
import io.nvmeof.machine.RdmaChecks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;

@Command(name = "doctor", description = "Check the target's machine, and name the fix for each problem.")
public final class DoctorCommand extends Task {
    /** A root with less than this share free is about to fail hosts' writes. */
    private static final double LEAST_FREE = 0.1;

    private final List<Finding> findings = new ArrayList<>();

    @Override
    protected void run() {
        try {
            checkTarget();
        } catch (Failure e) {
            // A target that does not start is when these checks are needed most.
            if (e.status() != 0
                    || e.exit() != Failure.Exit.UNAVAILABLE
                    || !api().endpoint().isLoopback()) {
                throw e;
            }
            findings.add(Finding.failed(
                    "target",
                    e.getMessage() + "; the other checks are of this shell",
                    "start it with systemctl start nvmeof-target, and see journalctl -u nvmeof-target"));
            findings.addAll(new RdmaChecks(Path.of("/")).run());
        }
        if (Findings.show(findings, terminal())) {
            reportProblem();
        }
    }

    private void checkTarget() {
        List<Node> listeners = api().get("/listeners").list();
        boolean needsRdma = listeners.stream()
                .anyMatch(listener -> listener.text("transport").equals("rdma"));
        for (Node finding : api().get("/machine").list("rdma")) {
            String state = finding.text("state");
            findings.add(new Finding(
                    finding.text("check"),
                    !needsRdma && state.equals(Finding.FAILED) ? Finding.WARNING : state,
                    finding.text("detail"),
                    finding.at("fix").exists() ? finding.text("fix") : null));
        }
        api().get("/devices").list().forEach(this::checkDevice);
        listeners.forEach(listener -> findings.add(Findings.of(listener)));
        api().get("/storage").list().forEach(root -> findings.add(checkRoot(root)));
        for (Node pool : api().get("/pools").list()) {
            if (!pool.text("status", "state").equals("available")) {
                findings.add(Finding.failed(
                        "storage",
                        "the pool " + pool.text("name") + " is unavailable: " + pool.text("status", "reason"),
                        "mount its folder, or check its way to Ceph"));
            }
        }
        for (Node disk : new Disks(api().get("/subsystems").list(), List.of()).rows()) {
            if (disk.text("state").equals("unavailable")) {
                findings.add(Finding.failed(
                        "storage",
                        disk.text("name") + " is unavailable: " + disk.text("reason"),
                        "put its backend back, or see docs/identity.md"));
            }
        }
        if (api().get("/drain").is("drained")) {
            findings.add(Finding.warning("drain", "the node is drained, and takes no I/O", "nvmeof drain --undo"));
        }
    }

    private void checkDevice(Node device) {
        if (Set.of("unusable", "failed").contains(device.text("state"))) {
            findings.add(Finding.failed(
                    "devices",
                    device.text("name") + " is " + device.text("state") + ": " + device.text("reason"),
                    "install ibverbs-providers, and see docs/fabric.md"));
        } else if (device.list("addresses").isEmpty()) {
            findings.add(Finding.warning(
                    "devices",
                    device.text("name") + " has no IP address",
                    "ip address add ADDRESS/PREFIX dev INTERFACE"));
        }
    }

    private static Finding checkRoot(Node root) {
        String path = root.text("path");
        if (root.at("error").exists()) {
            return Finding.failed(
                    "storage",
                    path + " cannot be read: " + root.text("error"),
                    "mount it, and let the target's user write to it");
        } else if (root.at("changed").exists()) {
            return Finding.failed(
                    "storage",
                    path + " has changed: " + root.text("changed"),
                    "mount its disk, or accept it with POST /storage/adopt");
        }
        String detail = path + " has " + Units.bytes(root.number("freeBytes")) + " of "
                + Units.bytes(root.number("capacityBytes")) + " free";
        return root.number("freeBytes") < LEAST_FREE * root.number("capacityBytes")
                ? Finding.warning("storage", detail, "grow its file system, or delete snapshots or volumes")
                : Finding.ok("storage", detail);
    }
}
