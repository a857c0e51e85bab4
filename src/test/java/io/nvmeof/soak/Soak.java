package io.nvmeof.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Footprint;
import io.nvmeof.lab.Lab;
import io.nvmeof.lab.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Inflicts one fault after another. After each, every host must verify its disk and the target must hold no more. */
public final class Soak {
    /** A leak shows only in a process that lives through many faults. */
    private static final int ROUNDS_PER_KILL = 3;
    /** Past the hosts' keep-alive of 5 s, so that some faults end connections and some do not. */
    private static final int LONGEST_FAULT_MILLIS = 9000;
    /** Buffers and code are touched for the first time all through a run. A queue lost in each fault is well past it. */
    private static final long TOLERATED_GROWTH_KIB = 32 * 1024;

    private final Site site;
    private final Footprint footprint;
    private final Random random;
    private final Instant start = Instant.now();
    private final Deque<Fault> upcoming = new ArrayDeque<>();
    private final Map<Fault, Integer> inflicted = new EnumMap<>(Fault.class);
    private int rounds;
    private Map<String, Long> baseline = Map.of();
    private long baselineKib;
    private long mostGrowthKib;

    private Soak(Lab lab, long seed) {
        site = new Site(lab);
        footprint = new Footprint(lab);
        random = new Random(seed);
    }

    /** The arguments are the minutes and the seed. */
    public static void main(String[] arguments) throws InterruptedException {
        Duration length = Duration.ofMinutes(Long.parseLong(arguments[0]));
        long seed = Long.parseLong(arguments[1]);
        System.out.println("Soak of " + length.toMinutes() + " minutes with seed " + seed);
        try (Lab lab = Lab.boot()) {
            try {
                lab.service().start();
                new Soak(lab, seed).run(length);
            } catch (RuntimeException | AssertionError e) {
                System.out.println("FAILED with seed " + seed + "; the logs are in " + lab.saveLogs("soak"));
                throw e;
            }
        }
    }

    private void run(Duration length) throws InterruptedException {
        awaitHosts();
        takeBaseline();
        for (Instant end = Instant.now().plus(length); Instant.now().isBefore(end); ) {
            Fault fault = nextFault();
            suffer(fault);
            awaitHosts();
            if (fault == Fault.PROCESS_KILLED) {
                takeBaseline();
            }
            requireNoLeak();
        }
        Workload.askAllToStop(site.lab.guest());
        site.workloads.forEach(Workload::finish);
        report();
    }

    /** Each kind comes once in a round, so that a short run misses few. */
    private Fault nextFault() {
        if (upcoming.isEmpty()) {
            List<Fault> round = new ArrayList<>(List.of(Fault.values()));
            if (rounds++ % ROUNDS_PER_KILL != 0) {
                round.remove(Fault.PROCESS_KILLED);
            }
            Collections.shuffle(round, random);
            upcoming.addAll(round);
        }
        return upcoming.remove();
    }

    /** One in three strikes while the fabric is already broken. */
    private void suffer(Fault fault) throws InterruptedException {
        Fault before = Fault.oneOf(List.of(Fault.DEVICE_REMOVED, Fault.WIRE_CUT), random);
        List<Fault> faults = random.nextInt(3) == 0 && before != fault ? List.of(before, fault) : List.of(fault);
        int millis = random.nextInt(LONGEST_FAULT_MILLIS);
        say(faults + " for " + millis + " ms");
        Deque<Runnable> repairs = new ArrayDeque<>();
        for (Fault each : faults) {
            repairs.push(each.inflict(site, random));
            inflicted.merge(each, 1, Integer::sum);
        }
        Thread.sleep(millis);
        repairs.forEach(Runnable::run);
    }

    private void awaitHosts() {
        List<Long> passes = site.workloads.stream().map(Workload::passes).toList();
        for (int i = 0; i < passes.size(); i++) {
            site.workloads.get(i).awaitPassAfter(passes.get(i));
        }
        assertThat(site.lab.service().health("live").status()).as("liveness").isEqualTo(200);
        assertThat(site.lab.service().log()).doesNotContain("internal_error");
    }

    private void takeBaseline() {
        long queuePairs = (long) site.rdmaHosts * Site.QUEUES_PER_HOST;
        long sockets = (long) site.workloads.size() * Site.QUEUES_PER_HOST - queuePairs;
        baseline = Wait.until("every host is connected")
                .until(footprint::now, held -> held.get("qp") == queuePairs && held.get("sockets") == sockets);
        baselineKib = footprint.nativeMemoryKib();
        say("The target holds " + baseline + " and " + baselineKib + " KiB of native memory");
    }

    private void requireNoLeak() {
        Wait.until("the target holds no more than at first").untilAsserted(() -> {
            site.workloads.forEach(Workload::requireRunning);
            // A host that is still away would make room for what has leaked.
            assertThat(site.api.get("/connections")).hasSameSizeAs(site.workloads);
            footprint.requireAtMost(baseline);
        });
        mostGrowthKib = Math.max(mostGrowthKib, footprint.nativeMemoryKib() - baselineKib);
        assertThat(mostGrowthKib).as("growth of native memory in KiB").isLessThan(TOLERATED_GROWTH_KIB);
    }

    private void report() {
        long passes = site.workloads.stream().mapToLong(Workload::passes).sum();
        int faults = inflicted.values().stream().mapToInt(Integer::intValue).sum();
        say("PASSED: no I/O error, no lost data and no leak");
        System.out.println(faults + " faults: " + inflicted);
        System.out.println(passes * Workload.DISK_MIB + " MiB written and verified by " + site.workloads.size()
                + " hosts, in " + passes + " passes");
        System.out.println("Native memory grew by at most " + mostGrowthKib + " KiB in one process's life");
    }

    private void say(String text) {
        Duration elapsed = Duration.between(start, Instant.now());
        System.out.printf("%3d:%02d  %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), text);
    }
}
