package io.nvmeof.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;
import java.util.List;

/** What {@code deploy/monitoring} holds. */
final class Monitoring {
    static final Path ALERTS = Path.of("deploy/monitoring/alerts.yaml");

    /** A PromQL expression, with the legend or summary that shows its labels. */
    record Query(String expression, String caption) {}

    private Monitoring() {}

    static List<JsonNode> alerts() {
        return TextFiles.readYaml(ALERTS).findParents("alert");
    }

    static JsonNode dashboard() {
        return Json.parse(TextFiles.read(Path.of("deploy/monitoring/dashboard.json")));
    }

    static List<Query> alertQueries() {
        return alerts().stream()
                .map(alert -> new Query(
                        alert.path("expr").asText(),
                        alert.at("/annotations/summary").asText()))
                .toList();
    }

    /** With Grafana's variables as they are when nothing is selected. */
    static List<Query> panelQueries() {
        return dashboard().findParents("expr").stream()
                .map(target -> new Query(
                        target.path("expr")
                                .asText()
                                .replace("$__rate_interval", "1m")
                                .replaceAll("\\$(instance|subsystem)\\b", ".*"),
                        target.path("legendFormat").asText()))
                .toList();
    }

    /** The queries that fill the dashboard's lists. */
    static List<Query> variableQueries() {
        return dashboard()
                .at("/templating/list")
                .valueStream()
                .filter(variable -> variable.path("type").asText().equals("query"))
                .map(variable -> new Query(
                        variable.path("query")
                                .asText()
                                .replaceFirst("label_values\\((.*), (\\w+)\\)", "group by ($2) ($1)"),
                        ""))
                .toList();
    }
}
