package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Json;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The alerts and the dashboard's queries, under promtool. */
class AlertsIT {
    private static final Path CASES = Path.of("src/test/resources/deploy/alerts-test.yaml");

    @TempDir
    Path folder;

    @Test
    void theRulesAreValidAndFireWhenTheyShould() {
        // The command that the file gives to those without the operator.
        String plain =
                Program.run("sed", "1,/^spec:/d", Monitoring.ALERTS).orThrow().out();
        Path rules = TextFiles.write(folder.resolve("rules.yaml"), plain);
        Path cases = TextFiles.write(folder.resolve("cases.yaml"), TextFiles.read(CASES));

        assertThat(promtool("check", "rules", "--lint-fatal", rules))
                .contains(Monitoring.alerts().size() + " rules found");
        assertThat(promtool("test", "rules", cases)).contains("SUCCESS");
    }

    @Test
    void eachAlertHasACaseAndARunbook() {
        String cases = TextFiles.read(CASES);
        String runbook = TextFiles.read(Path.of("docs/runbook.md"));

        assertThat(Monitoring.alerts()).isNotEmpty().allSatisfy(alert -> {
            String name = alert.path("alert").asText();
            assertThat(alert.at("/annotations/runbook").asText()).as(name).isNotBlank();
            assertThat(cases).contains(name);
            assertThat(runbook).contains("`" + name + "`");
        });
    }

    @Test
    void theDashboardsQueriesAreValid() {
        List<Map<String, String>> rules = Monitoring.panelQueries().stream()
                .map(query -> Map.of("record", "panel", "expr", query.expression()))
                .toList();
        Path file = TextFiles.write(
                folder.resolve("panels.yaml"),
                Json.write(Map.of("groups", List.of(Map.of("name", "panels", "rules", rules)))));

        assertThat(rules).isNotEmpty().noneMatch(rule -> rule.get("expr").contains("$"));
        assertThat(promtool("check", "rules", "--lint=none", file)).contains(rules.size() + " rules found");
    }

    private static String promtool(Object... arguments) {
        Result result = Program.run(Program.tool("promtool"), List.of(arguments));
        return result.orThrow().text();
    }
}
