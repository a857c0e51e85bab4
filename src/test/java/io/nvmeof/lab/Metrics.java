package io.nvmeof.lab;

import java.util.Arrays;
import java.util.List;

/** One scrape, in Prometheus's text format. */
public record Metrics(String text) {
    /** The sum of a meter's samples that carry all of the given labels, each written as {@code name="value"}. */
    public double sum(String meter, String... labels) {
        return samples(meter, labels).stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    public List<String> samples(String meter, String... labels) {
        return text.lines()
                .filter(line -> line.startsWith(meter + "{") || line.startsWith(meter + " "))
                .filter(line -> Arrays.stream(labels).allMatch(line::contains))
                .toList();
    }
}
