package io.nvmeof.config.nvmet;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.Edits;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.ConfigFileFuzzer;
import io.nvmeof.config.format.Documents;

/** Any file is refused with a message, or gives a configuration that importing it again leaves as it is. */
public final class NvmetImportFuzzer {
    private static final Configuration BEFORE =
            Edits.put(Configuration.EMPTY, Edits.yaml(Edits.fixture("everything.yaml")));

    private NvmetImportFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        JsonNode saved;
        try {
            saved = Documents.readJson(input);
        } catch (ConfigException refused) {
            return;
        }
        ConfigFileFuzzer.check(Configuration.EMPTY, draft -> NvmetImport.apply(draft, saved, false, Edits.PROBE));
        ConfigFileFuzzer.check(BEFORE, draft -> NvmetImport.apply(draft, saved, true, Edits.PROBE));
    }
}
