package io.nvmeof.config;

import com.fasterxml.jackson.databind.JsonNode;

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
