package io.nvmeof.cli.view;

import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.output.Terminal;
import io.nvmeof.machine.Finding;
import java.util.List;

/** Shows the results of checks. */
final class Findings {
    private Findings() {}

    /** Returns whether any has failed. */
    static boolean show(List<Finding> findings, Terminal out) {
        List<Node> all = findings.stream()
                .map(finding -> Node.object()
                        .with("check", finding.check())
                        .with("state", finding.state())
                        .with("detail", finding.detail())
                        .with("fix", finding.fix()))
                .toList();
        out.result(
                Node.of(all),
                () -> findings.forEach(finding -> {
                    out.line(finding.state() + " ".repeat(9 - finding.state().length()) + finding.check() + ": "
                            + finding.detail());
                    if (finding.fix() != null) {
                        out.line("         fix: " + finding.fix());
                    }
                }));
        return findings.stream().anyMatch(finding -> finding.state().equals(Finding.FAILED));
    }

    static Finding of(Node listener) {
        String name = listener.text("name") + " (" + listener.text("transport") + ", " + listener.text("address")
                + ", port " + listener.text("port") + ")";
        return listener.text("status", "state").equals("listening")
                ? Finding.ok("listener", name + " is listening")
                : Finding.failed(
                        "listener",
                        name + " is not listening: " + listener.text("status", "reason"),
                        "remove that cause, and it listens by itself; or give it another address or port");
    }
}
