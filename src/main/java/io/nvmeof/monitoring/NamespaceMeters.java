package io.nvmeof.monitoring;

import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Statuses;
import io.nvmeof.core.counters.IoCounters;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.counters.Phase;
import io.prometheus.client.Collector;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The meters of each namespace. Those of a kind of command appear with the first such command. */
@Singleton
record NamespaceMeters(Statuses statuses, ControlPlane control) {
    /** Timings are 17 samples for each kind of command, too many to give for every namespace of a large target. */
    private static final int MAX_TIMED_NAMESPACES = 1024;

    private static final String[] PER_OPERATION = {"subsystem", "nsid", "operation"};

    void addTo(Scrape scrape) {
        List<Statuses.Served> served = new ArrayList<>(statuses.servedNamespaces());
        served.sort(Comparator.comparing((Statuses.Served s) -> s.key().nqn())
                .thenComparingInt(s -> s.key().nsid()));
        addStates(scrape, served);
        Traffic traffic = new Traffic(scrape);
        served.forEach(traffic::add);
    }

    private void addStates(Scrape scrape, List<Statuses.Served> served) {
        long available = served.stream().filter(Statuses.Served::available).count();
        long disabled = control.configuration()
                .namespaces()
                .filter(namespace -> !namespace.enabled())
                .count();
        scrape.gauge("namespaces", "Namespaces, by state.", "state")
                .addAll(Map.of("available", available, "unavailable", served.size() - available, "disabled", disabled));
        var up = scrape.gauge(
                "namespace_available", "1 if an enabled namespace's backend is open.", "subsystem", "nsid");
        var size = scrape.gauge("namespace_size_bytes", "The size that hosts see.", "subsystem", "nsid");
        for (Statuses.Served namespace : served) {
            String nsid = Integer.toString(namespace.key().nsid());
            up.add(namespace.available() ? 1 : 0, namespace.key().nqn(), nsid);
            size.add(namespace.namespace().sizeBytes(), namespace.key().nqn(), nsid);
        }
    }

    private static final class Traffic {
        private final Scrape.Family commands;
        private final Scrape.Family bytes;
        private final Scrape.Family errors;
        private final Scrape.Family storageErrors;
        private final Scrape.Family phases;
        private final Scrape.Family buckets;
        private final Scrape.Family counts;
        private final Scrape.Family sums;
        private int active;

        Traffic(Scrape scrape) {
            commands = scrape.counter("namespace_commands", "I/O commands, failed ones included.", PER_OPERATION);
            bytes = scrape.counter("namespace_bytes", "Data moved by commands that succeeded.", PER_OPERATION);
            errors = scrape.counter("namespace_errors", "Commands that failed for any reason.", PER_OPERATION);
            storageErrors =
                    scrape.counter("namespace_storage_errors", "Commands that the backend failed.", PER_OPERATION);
            phases = scrape.counter("namespace_phase_seconds", "Where the commands' time went.", PER_OPERATION)
                    .part("", "phase");
            Scrape.Family latency =
                    scrape.histogram("namespace_latency_seconds", "A command's time in the target.", PER_OPERATION);
            buckets = latency.part("_bucket", "le");
            counts = latency.part("_count");
            sums = latency.part("_sum");
        }

        void add(Statuses.Served namespace) {
            IoCounters counters = namespace.namespace().counters();
            List<IoKind> used = Stream.of(IoKind.values())
                    .filter(kind -> counters.commands(kind) > 0)
                    .toList();
            active += used.isEmpty() ? 0 : 1;
            for (IoKind kind : used) {
                String[] labels = {
                    namespace.key().nqn(), Integer.toString(namespace.key().nsid()), Scrape.label(kind)
                };
                commands.add(counters.commands(kind), labels);
                bytes.add(counters.bytes(kind), labels);
                errors.add(counters.errors(kind), labels);
                storageErrors.add(counters.mediaErrors(kind), labels);
                if (active <= MAX_TIMED_NAMESPACES) {
                    addTimings(counters, kind, labels);
                }
            }
        }

        private void addTimings(IoCounters counters, IoKind kind, String[] labels) {
            long nanos = 0;
            for (Phase phase : Phase.values()) {
                nanos += counters.nanos(kind, phase);

                phases.add(Scrape.seconds(counters.nanos(kind, phase)), with(labels, Scrape.label(phase)));
            }
            long count = 0;
            for (int bucket = 0; bucket <= IoCounters.LATENCY_BOUNDS; bucket++) {
                count += counters.latencyCount(kind, bucket);
                double bound = bucket == IoCounters.LATENCY_BOUNDS
                        ? Double.POSITIVE_INFINITY
                        : Scrape.seconds(IoCounters.latencyBound(bucket).toNanos());
                buckets.add(count, with(labels, Collector.doubleToGoString(bound)));
            }
            counts.add(count, labels);
            sums.add(Scrape.seconds(nanos), labels);
        }

        private static String[] with(String[] labels, String last) {
            String[] all = Arrays.copyOf(labels, labels.length + 1);
            all[labels.length] = last;
            return all;
        }
    }
}
