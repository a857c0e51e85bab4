package io.nvmeof.config.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.ConfigSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;

/** The files that {@code NVMEOF_CONFIG_FILE} lists. */
public final class ConfigFiles {
    private static final String OPTIONAL = "optional:";

    private record Entry(Path path, boolean optional) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Variables variables;

    /** Takes paths, each of which may hold variables and start with {@code optional:}. */
    public ConfigFiles(List<String> paths, Variables variables) {
        this.variables = variables;
        for (String text : paths) {
            boolean optional = text.startsWith(OPTIONAL);
            String path = Fields.trim(optional ? text.substring(OPTIONAL.length()) : text);
            entries.add(new Entry(
                    Path.of(variables.expand("NVMEOF_CONFIG_FILE", path)).toAbsolutePath(), optional));
        }
    }

    public List<Path> paths() {
        return entries.stream().map(Entry::path).toList();
    }

    public List<FileStamp> stamps() {
        return paths().stream().map(FileStamp::of).toList();
    }

    /** Reads every file. An optional one that is missing defines nothing. */
    public SequencedMap<String, ConfigSpec> read() {
        SequencedMap<String, ConfigSpec> specs = new LinkedHashMap<>();
        for (Entry entry : entries) {
            try {
                specs.put(entry.path().toString(), read(entry));
            } catch (ConfigException e) {
                throw e.about("in " + entry.path());
            }
        }
        return specs;
    }

    private ConfigSpec read(Entry entry) {
        if (Files.exists(entry.path()) && !Files.isRegularFile(entry.path())) {
            // Opening a named pipe would hang.
            throw ConfigException.invalid("", "cannot read the configuration file: it is not a regular file");
        }
        byte[] bytes;
        try (InputStream in = Files.newInputStream(entry.path())) {
            bytes = in.readNBytes(Limits.DOCUMENT_BYTES + 1);
        } catch (IOException e) {
            if (entry.optional() && e instanceof NoSuchFileException) {
                return ConfigSpec.EMPTY;
            }
            throw ConfigException.invalid("", "cannot read the configuration file: " + IoErrors.reason(e));
        }
        if (bytes.length > Limits.DOCUMENT_BYTES) {
            throw ConfigException.invalid("", "the file is larger than " + Limits.DOCUMENT_BYTES + " bytes");
        }
        return parse(bytes, entry.path().toString().toLowerCase(Locale.ROOT).endsWith(".json"), variables);
    }

    public static ConfigSpec parse(byte[] bytes, boolean json, Variables variables) {
        ObjectNode tree = json ? Documents.readJson(bytes) : YamlDocuments.read(bytes);
        variables.expandAll(tree);
        return Documents.bindWhole(tree);
    }
}
