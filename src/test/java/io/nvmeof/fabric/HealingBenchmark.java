package io.nvmeof.fabric;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Lab;
import io.nvmeof.lab.Provider;
import io.nvmeof.lab.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Measures, in the guest, how soon a bound listener serves again. Each time runs by the guest's clock from just before
 * the command that brings the device or the address back, to the target's {@code listener_listening} event. A discovery
 * by the kernel's host then confirms that it does serve.
 */
public final class HealingBenchmark {
    private static final int DEFAULT_ROUNDS = 11;
    private static final String NQN = "nqn.2026-01.io.nvmeof:bench";
    private static final String ADDRESS = "198.51.100.7";

    private final Lab lab;
    private final Api api;
    private final int rounds;
    private long lastEvent;

    private HealingBenchmark(Lab lab, int rounds) {
        this.lab = lab;
        this.api = lab.service().api();
        this.rounds = rounds;
    }

    /** The one argument, if there is one, is the number of rounds. */
    public static void main(String[] arguments) {
        int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : DEFAULT_ROUNDS;
        try (Lab lab = Lab.boot()) {
            lab.service().start();
            new HealingBenchmark(lab, rounds).run();
        }
    }

    private void run() {
        lab.fabrics().softRoce();
        lab.fabrics().add(Provider.SOFT_ROCE, "rxe1", "d1", "203.0.113.1");
        lab.guest().run("ip address add %s/24 dev d0", ADDRESS);
        api.export(NQN, Backend.memory("8MiB"));
        api.listen("main", ADDRESS, Connect.PORT);
        String add = "ip address add " + ADDRESS + "/24 dev ";
        String delete = "ip address delete " + ADDRESS + "/24 dev ";

        System.out.printf("%-28s %10s %10s %10s   (%d rounds)%n", "", "median ms", "least ms", "most ms", rounds);
        report("device returns", () -> {
            breakWith("rdma link delete rxe0");
            return healWith("rdma link add rxe0 type rxe netdev d0");
        });
        report("address returns", () -> {
            breakWith(delete + "d0");
            return healWith(add + "d0");
        });
        report("address moves", () -> {
            healWith(delete + "d0; " + add + "d1");
            return healWith(delete + "d1; " + add + "d0");
        });
        report("rdma link delete returns", () -> {
            Duration taken = breakWith("rdma link delete rxe0");
            healWith("rdma link add rxe0 type rxe netdev d0");
            return taken;
        });
    }

    /** The first round warms up, and does not count. */
    private void report(String name, Supplier<Duration> round) {
        List<Long> millis = Stream.generate(round).limit(rounds + 1L).toList().stream()
                .skip(1)
                .map(Duration::toMillis)
                .sorted()
                .toList();
        System.out.printf("%-28s %10d %10d %10d%n", name, millis.get(rounds / 2), millis.getFirst(), millis.getLast());
    }

    /** Returns how long the command took. */
    private Duration breakWith(String command) {
        List<Instant> times = timed(command);
        awaitEvent("listener_waiting");
        return Duration.between(times.getFirst(), times.getLast());
    }

    private Duration healWith(String command) {
        Instant start = timed(command).getFirst();
        Duration taken = Duration.between(start, awaitEvent("listener_listening"));
        if (lab.host().discover(Connect.toDiscovery(ADDRESS)).isEmpty()) {
            throw new IllegalStateException("The listener does not serve");
        }
        return taken;
    }

    /** The guest's time before and after. The pause keeps our polling from slowing what is measured. */
    private List<Instant> timed(String command) {
        api.get("/events?after=" + lastEvent)
                .forEach(event -> lastEvent = event.path("id").asLong());
        return lab.guest()
                .run("echo ${EPOCHREALTIME/./}; " + command + "; echo ${EPOCHREALTIME/./}; sleep 0.5")
                .lines()
                .map(micros -> Instant.EPOCH.plusNanos(Long.parseLong(micros) * 1000))
                .toList();
    }

    private Instant awaitEvent(String type) {
        Optional<JsonNode> found = Wait.until(type)
                .until(
                        () -> api.get("/events?after=" + lastEvent)
                                .valueStream()
                                .filter(event -> event.path("type").asText().equals(type))
                                .findFirst(),
                        Optional::isPresent);
        return Instant.parse(found.orElseThrow().path("time").asText());
    }
}
