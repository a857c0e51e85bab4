package io.nvmeof.cli.command;

import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.output.Units;
import io.nvmeof.config.field.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Make the target match a document, in JSON or YAML.")
public final class ApplyCommand extends Task {
    @Parameters(paramLabel = "FILE")
    Path file = Path.of("");

    @Option(names = "--dry-run", description = "Only show what would change, with old and new values.")
    boolean dryRun;

    @Option(names = "--merge", description = "Remove nothing that the document leaves out.")
    boolean merge;

    @Option(names = "--force", description = "Although it leaves nothing.")
    boolean force;

    @Override
    protected void run() {
        String type =
                file.toString().toLowerCase(Locale.ROOT).endsWith(".json") ? "application/json" : "application/yaml";
        Node result = api().send(
                        "PUT",
                        "/config?dryRun=" + dryRun + "&merge=" + merge + "&force=" + force + "&values=true",
                        Map.of("Content-Type", type),
                        read())
                .object();
        terminal().result(result, () -> {
            for (Node change : result.list("changes")) {
                String holder = change.at("subsystem").exists() ? change.text("subsystem") + "/" : "";
                terminal().line(change.text("action") + " " + change.text("kind") + " " + holder + change.text("name"));
                valuesOf(change).forEach(value -> terminal().line("    " + value));
            }
            result.texts("warnings").forEach(warning -> terminal().note("warning: " + warning));
            int count = result.list("changes").size();
            terminal()
                    .line(
                            count == 0
                                    ? "Nothing differs."
                                    : count
                                            + (count == 1 ? " change " : " changes ")
                                            + (dryRun ? "would be made." : "made."));
        });
    }

    private byte[] read() {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(Limits.DOCUMENT_BYTES + 1);
            if (bytes.length > Limits.DOCUMENT_BYTES) {
                throw Failure.usage(file + " is larger than " + Units.bytes(Limits.DOCUMENT_BYTES));
            }
            if (new String(bytes, StandardCharsets.ISO_8859_1).contains("${")) {
                throw Failure.usage(
                        file
                                + " has a variable, which only the target's own files may have; fill it in first, as envsubst does");
            }
            return bytes;
        } catch (IOException e) {
            throw Failure.ofFile("read", file, e);
        }
    }

    /** Each field of a change or of an entry of the audit log, as {@code size: 1024 -> 2048}. */
    static List<String> valuesOf(Node change) {
        Node before = change.at("before");
        Node after = change.at("after");
        return Stream.concat(before.names().stream(), after.names().stream())
                .distinct()
                .map(field -> field + ": "
                        + Stream.of(before, after)
                                .filter(Node::exists)
                                .map(side -> side.at(field).exists() ? side.text(field) : "(none)")
                                .collect(Collectors.joining(" -> ")))
                .toList();
    }
}
