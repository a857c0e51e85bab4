package io.nvmeof.monitoring;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The samples of one scrape. Every name gets the prefix {@code nvmeof_}. */
final class Scrape {
    private final List<Supplier<MetricFamilySamples>> families = new ArrayList<>();

    /** The samples of one meter. */
    record Family(String name, List<String> labels, List<MetricFamilySamples.Sample> samples) {
        void add(double value, String... labelValues) {
            samples.add(new MetricFamilySamples.Sample(name, labels, List.of(labelValues), value));
        }

        void add(long value, String... labelValues) {
            add((double) value, labelValues);
        }

        void addAll(Map<String, Long> byLabel) {
            byLabel.forEach((label, value) -> add(value, label));
        }

        /** Counts how often each of the constants is found. */
        <E extends Enum<E>> void addEach(E[] constants, Stream<E> found) {
            List<E> all = found.toList();
            Stream.of(constants).forEach(constant -> add(Collections.frequency(all, constant), label(constant)));
        }

        /** One part of a histogram, such as {@code _sum}, with a further label if it needs one. */
        Family part(String suffix, String... moreLabels) {
            return new Family(
                    name + suffix,
                    Stream.concat(labels.stream(), Stream.of(moreLabels)).toList(),
                    samples);
        }
    }

    Family gauge(String name, String help, String... labels) {
        return family(name, Collector.Type.GAUGE, help, labels);
    }

    /** The name gets the suffix {@code _total}. */
    Family counter(String name, String help, String... labels) {
        return family(name, Collector.Type.COUNTER, help, labels).part("_total");
    }

    Family histogram(String name, String help, String... labels) {
        return family(name, Collector.Type.HISTOGRAM, help, labels);
    }

    private Family family(String name, Collector.Type type, String help, String... labels) {
        Family family = new Family("nvmeof_" + name, List.of(labels), new ArrayList<>());
        families.add(() -> new MetricFamilySamples(family.name(), type, help, family.samples()));
        return family;
    }

    /** The client library copies a counter's samples when its family is made, so the families are made last. */
    List<MetricFamilySamples> families() {
        return families.stream().map(Supplier::get).toList();
    }

    static String label(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    static double seconds(long nanos) {
        return nanos / 1e9;
    }
}
