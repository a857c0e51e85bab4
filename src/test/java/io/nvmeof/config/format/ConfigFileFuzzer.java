package io.nvmeof.config.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.Edits;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.FileDefinitions;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.transport.ListenAddress;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Any JSON or YAML is refused with a message, or gives a configuration that can be shown and put back unchanged. */
public final class ConfigFileFuzzer {
    private static final Variables VARIABLES = new Variables(Map.of("A", "a"));
    private static final Configuration BEFORE =
            Edits.put(Configuration.EMPTY, Edits.yaml(Edits.fixture("everything.yaml")));

    private ConfigFileFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        for (boolean json : List.of(true, false)) {
            ConfigSpec spec;
            try {
                spec = ConfigFiles.parse(input, json, VARIABLES);
            } catch (ConfigException refused) {
                continue;
            }
            check(BEFORE, draft -> FileDefinitions.apply(draft, new TreeMap<>(Map.of("/a", spec))));
            check(Configuration.EMPTY, draft -> draft.putConfig(spec, false));
        }
    }

    public static void check(Configuration before, Consumer<Draft> edit) {
        Configuration config;
        try {
            config = Edits.edit(before, edit);
        } catch (ConfigException refused) {
            return;
        }
        ConfigSpec shown = Documents.bind(Documents.readJson(Documents.bytes(config.spec())), ConfigSpec.class);
        assertThat(Edits.put(config, shown)).isEqualTo(config);
        assertThat(Edits.edit(config, edit)).isEqualTo(config);
        config.listeners().values().forEach(listener -> ListenAddress.parse(listener.address()));
        config.referrals().values().forEach(referral -> ListenAddress.parse(referral.address()));
    }
}
