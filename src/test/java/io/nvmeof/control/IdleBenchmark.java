package io.nvmeof.control;

import io.nvmeof.config.Folders;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.ThreadTimes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The processor time of services that have two hosts connected over TCP and nothing to do, by thread. The services idle
 * side by side, and their hosts send a Keep Alive as often as Linux does. Argument: the seconds that pass first (30).
 */
public final class IdleBenchmark {
    private static final Duration KEEP_ALIVE = Duration.ofMillis(2500);

    private static final Duration MEASURED = Duration.ofSeconds(40);
    private static final int HOSTS = 2;
    private static final int THREADS_SHOWN = 8;

    private IdleBenchmark() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-idle");
        try (LocalService few = new LocalService(folder.resolve("few"), Jvm.LAUNCHER).start();
                LocalService many = new LocalService(folder.resolve("many"), Jvm.LAUNCHER).start()) {
            measure(
                    List.of(new Crowd(few, "file", 20), new Crowd(many, "file", 1000)),
                    Duration.ofSeconds(arguments.length == 0 ? 30 : Long.parseLong(arguments[0])));
        } finally {
            Folders.delete(folder);
        }
    }

    private static void measure(List<Crowd> crowds, Duration settling) throws InterruptedException {
        List<HostController> hosts = new ArrayList<>();
        for (Crowd crowd : crowds) {
            crowd.apply();
            InetSocketAddress address = crowd.service().listen("main");
            for (int i = 0; i < HOSTS; i++) {
                hosts.add(TcpWire.connect(address, crowd.admit(i), Crowd.nqn(i)));
                hosts.getLast().io().ok(Cmd.read(1, 0, 4096));
            }
        }
        idle(hosts, settling);
        long start = System.nanoTime();
        List<ThreadTimes> before = crowds.stream()
                .map(crowd -> ThreadTimes.of(crowd.service().pid()))
                .toList();
        idle(hosts, MEASURED);
        double nanos = (double) (System.nanoTime() - start);
        System.out.println(
                "| Namespaces on files | Share of a core | Without the JIT compilers | Wake-ups a second | The busiest threads |");
        System.out.println("|--:|--:|--:|--:|---|");
        for (int i = 0; i < crowds.size(); i++) {
            List<ThreadTimes.Use> uses =
                    ThreadTimes.of(crowds.get(i).service().pid()).since(before.get(i));
            System.out.printf(
                    "| %d | %.2f%% | %.2f%% | %.0f | %s |%n",
                    crowds.get(i).namespaces(),
                    uses.stream().mapToLong(ThreadTimes.Use::nanos).sum() / nanos * 100,
                    uses.stream()
                                    .filter(use -> !use.isCompiler())
                                    .mapToLong(ThreadTimes.Use::nanos)
                                    .sum()
                            / nanos
                            * 100,
                    uses.stream().mapToLong(ThreadTimes.Use::turns).sum() / nanos * 1e9,
                    uses.stream()
                            .limit(THREADS_SHOWN)
                            .map(use -> "%s %.3f%% (%.1f/s)"
                                    .formatted(use.name(), use.nanos() / nanos * 100, use.turns() / nanos * 1e9))
                            .collect(Collectors.joining(", ")));
        }
        hosts.forEach(HostController::close);
    }

    private static void idle(List<HostController> hosts, Duration time) throws InterruptedException {
        for (long beat = time.dividedBy(KEEP_ALIVE); beat > 0; beat--) {
            hosts.forEach(host -> host.admin().ok(Cmd.keepAlive()));
            Thread.sleep(KEEP_ALIVE);
        }
    }
}
