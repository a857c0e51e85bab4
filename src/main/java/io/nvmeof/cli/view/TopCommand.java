package io.nvmeof.cli.view;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Units;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "top", description = "Show how hard each host uses its disks, the busiest first.")
public final class TopCommand extends Task {
    @Option(names = "--interval", paramLabel = "SECONDS", description = "The length of a sample, 1 by default.")
    double interval = 1;

    @Option(names = "--count", description = "How many samples to show. By default that is one, or all on a terminal.")
    @Nullable
    Integer count;

    @Override
    protected void run() {
        if (!(interval >= 0.1 && interval <= 3600) || (count != null && count < 1)) {
            throw Failure.usage("--interval must be from 0.1 to 3600, and --count at least 1");
        }
        int samples = requireNonNullElse(
                count, terminal().interactive() && !terminal().json() ? Integer.MAX_VALUE : 1);
        List<Node> before = api().get("/connections").list();
        long beforeNanos = System.nanoTime();
        for (int i = 0; i < samples; i++) {
            sleep(Duration.ofMillis((long) (interval * 1000)));
            Disks now = Disks.of(api());
            long nowNanos = System.nanoTime();
            show(now.uses(before), (nowNanos - beforeNanos) / 1e9);
            before = now.connections();
            beforeNanos = nowNanos;
        }
    }

    private void show(List<Node> uses, double seconds) {
        List<Node> rates = uses.stream()
                .sorted(Comparator.comparingLong(use -> -use.number("commands")))
                .map(use -> use.with("iops", Math.round(use.number("commands") / seconds))
                        .with("readBytesPerSecond", Math.round(use.number("readBytes") / seconds))
                        .with("writtenBytesPerSecond", Math.round(use.number("writtenBytes") / seconds)))
                .toList();
        terminal().clear();
        terminal()
                .result(
                        Node.of(rates),
                        "HOST IOPS READ/S WRITTEN/S ERRORS DISKS",
                        rates,
                        use -> List.of(
                                use.text("host"),
                                use.text("iops"),
                                Units.bytes(use.number("readBytesPerSecond")),
                                Units.bytes(use.number("writtenBytesPerSecond")),
                                use.text("errors"),
                                String.join(", ", use.texts("disks"))));
    }
}
