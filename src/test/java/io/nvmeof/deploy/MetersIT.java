package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.deploy.Monitoring.Query;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Metrics;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.TextFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the dashboard and the alerts against a scrape of a target that a host has used. */
class MetersIT extends GuestTest {
    private static final Set<String> ADDED_BY_PROMETHEUS = Set.of("job", "instance");
    private static final Pattern SELECTOR = Pattern.compile("(nvmeof_\\w+)(?:\\{([^}]*)})?");
    private static final Pattern MATCHER = Pattern.compile("(\\w+)=~?\"([^\"]*)\"");
    private static final Pattern GROUPING = Pattern.compile("\\b(?:by|on|ignoring) \\(([^)]*)\\)");
    private static final Pattern CAPTION_LABEL = Pattern.compile("\\{\\{ ?(?:\\$labels\\.)?(\\w+) ?}}");

    private Metrics scrape;

    @BeforeAll
    void scrapeAfterIo() {
        Link link = fabrics.softRoce();
        api.listen("rdma", link.address(), Connect.PORT);
        api.export("watched", Backend.memory("1MiB"));
        try (Controller controller = host.connect(link.address(), "watched")) {
            fio.verify(controller.disk(1), "--size=64k");
            scrape = service.metrics();
        }
    }

    @Test
    void everyMeterLabelAndValueThatAQueryNamesIsThere() {
        List<Query> queries = Stream.of(
                        Monitoring.alertQueries(), Monitoring.panelQueries(), Monitoring.variableQueries())
                .flatMap(List::stream)
                .toList();

        assertThat(queries).isNotEmpty().allSatisfy(query -> {
            Set<String> labels = new HashSet<>(ADDED_BY_PROMETHEUS);
            find(SELECTOR, query.expression()).forEach(selector -> labels.addAll(labelsOf(selector)));
            assertThat(labels).containsAll(labelsNamedBy(query));
        });
    }

    @Test
    void theLatencyAlertsThresholdIsABucketsBound() {
        String threshold = find(Pattern.compile("\\)\\)\\) > ([0-9.]+)"), TextFiles.read(Monitoring.ALERTS))
                .findFirst()
                .orElseThrow()
                .group(1);

        assertThat(scrape.samples("nvmeof_namespace_latency_seconds_bucket", "le=\"" + threshold + "\""))
                .isNotEmpty();
    }

    @Test
    void promtoolFindsNoFaultInTheTargetsMeters() {
        // promtool reads only the older of the two formats.
        List<String> own = guest.run(
                        "curl --silent --fail --header 'Accept: text/plain' http://127.0.0.1:9000/q/metrics")
                .lines()
                .filter(line -> line.matches("(# \\w+ )?nvmeof_.*"))
                .toList();
        var file = TextFiles.write(guest.folder().resolve("scrape.txt"), String.join("\n", own) + "\n");

        assertThat(own).isNotEmpty();
        Program.start(Map.of(), "sh", "-c", "\"$0\" check metrics <\"$1\"", Program.tool("promtool"), file)
                .await()
                .orThrow();
    }

    /** Fails unless the scrape has the meter, with each value that the selector asks for. */
    private List<String> labelsOf(MatchResult selector) {
        String meter = selector.group(1);
        assertThat(scrape.samples(meter)).as(meter).isNotEmpty();
        find(MATCHER, selector.group())
                .filter(matcher -> !ADDED_BY_PROMETHEUS.contains(matcher.group(1)))
                .forEach(matcher -> {
                    for (String value : matcher.group(2).split("\\|", -1)) {
                        String label = matcher.group(1) + "=\"" + (value.equals(".*") ? "" : value + "\"");
                        assertThat(scrape.samples(meter, label))
                                .as("%s with %s", meter, label)
                                .isNotEmpty();
                    }
                });
        return find(MATCHER, scrape.samples(meter).getFirst())
                .map(label -> label.group(1))
                .toList();
    }

    private static List<String> labelsNamedBy(Query query) {
        return Stream.concat(find(GROUPING, query.expression()), find(CAPTION_LABEL, query.caption()))
                .flatMap(names -> Stream.of(names.group(1).split(", ", -1)))
                .toList();
    }

    private static Stream<MatchResult> find(Pattern pattern, String text) {
        return pattern.matcher(text).results();
    }
}
