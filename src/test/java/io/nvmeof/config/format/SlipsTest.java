package io.nvmeof.config.format;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.config;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.load;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Policies;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.Subsystems;
import io.nvmeof.config.field.ConfigException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Slips of typing and pasting are named, and a key in the wrong place is neither stored nor repeated. */
class SlipsTest {
    private static final String KEY = key(0x5a);
    private static final String SECRET = KEY.substring(10, KEY.length() - 1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            - h1, h2                    | comma
            - nqn.2026-01.a:1,nqn.2026-01.a:2 | comma
            - 'h1, h2'                  | several names
            - h1/  h2                   | dash is missing
            - h1/  - h2                 | dash is missing
            - h1/h2/- h3                | dash
            - \u201ch1\u201d            | curly quotes
            - \u2018h1\u2019            | curly quotes
            - "h1\u201d/- \u201ch2"     | curly quotes
            - h1"                       | one end only
            - "h1/- h2                  | never closed
            - hostNqn:h1                | name of a field
            - --hostnqn=h1              | name of a field
            - "'h1'"                    | quotes or brackets
            - h\u200b1                  | invisible
            -\u00a0h1                   | no-break space
            - KEY                       | holds a key
            - h1 KEY                    | holds a key
            - 'KEY'                     | holds a key
            - 'h1 KEY'                  | holds a key
            """)
    void aSlipInAListOfHostsIsNamed(String lines, String words) {
        String list = lines.replace("/", "\n").replace("KEY", KEY).indent(4);
        for (String above : List.of(
                "subsystems:\n- nqn: s\n  hosts:\n",
                "subsystems:\n- nqn: s\n  namespaces:\n  - nsid: 1\n    backend: {type: memory, size: 1M}\n    hosts:\n")) {
            assertRefused(() -> load(Configuration.EMPTY, above + list), INVALID, words);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            KEY             | in quotes
            \u201cKEY\u201d | curly quotes
            """)
    void aKeyThatLacksItsQuotesIsExplained(String value, String words) {
        String host = "hostNqn: h%sdhchapKey: " + value.replace("KEY", KEY);
        for (String entry : List.of(host.formatted("\n    "), "{" + host.formatted(", ") + "}")) {
            assertRefused(
                    () -> load(Configuration.EMPTY, "subsystems:\n- nqn: s\n  hosts:\n  - " + entry), INVALID, words);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "subsystems:\u00a0\n- nqn: s\n",
                "subsystems:\n- nqn:\u00a0s\n  model: m\n",
                "subsystems:\n- nqn: s\n  model:\u00a0m\n  serial: x\n",
                "subsystems:\n- nqn: s\n\u00a0\u00a0model: m\n",
                "subsystems:\n- nqn: s\n  model\u00a0: m\n"
            })
    void aNoBreakSpaceIsNamed(String document) {
        assertRefused(() -> load(Configuration.EMPTY, document), INVALID, "no-break space");
    }

    @Test
    void aKeyThatIsPastedAnywhereIsNeverShown() {
        String document = fixture("everything.yaml").replaceAll("(?m)^\\s*#.*\n", "");
        int refusals = 0;
        for (int at = 0; at < document.length(); at++) {
            if (" \n[{,".indexOf(document.charAt(at)) < 0 || document.startsWith("  ", at)) {
                continue;
            }
            String rest = document.substring(at + 1);
            for (String pasted : List.of(KEY, "'" + KEY + "'", SECRET)) {
                for (String after : List.of(rest, rest.replaceFirst("^[^\\s,\\]}]*", ""))) {
                    String shown;
                    try {
                        shown = Documents.tree(load(Configuration.EMPTY, document.substring(0, at + 1) + pasted + after)
                                        .spec())
                                .toString();
                    } catch (ConfigException refusal) {
                        shown = refusal.getMessage() + refusal.field();
                        refusals++;
                    }
                    assertThat(shown).doesNotContain(SECRET.substring(4, 20));
                }
            }
        }
        assertThat(refusals).isGreaterThan(500);
    }

    @Test
    void anOddNameThatIsStoredCanBePutBackAndDeleted() {
        Configuration plain = config("{'subsystems': [{'nqn': 's'}]}");
        HostConfig odd = new HostConfig("h1, h2", false, HostKeys.NONE, null, null, null, null);
        SubsystemConfig subsystem =
                plain.subsystem("s").withMembers(new TreeMap<>(), new TreeMap<>(Map.of(odd.hostNqn(), odd)));
        Configuration stored = new Configuration(
                plain.listeners(),
                plain.referrals(),
                plain.pools(),
                Subsystems.NONE.with(subsystem),
                Policies.NONE,
                List.of());
        assertThat(put(stored, stored.spec())).isEqualTo(stored);
        assertThat(edit(stored, draft -> draft.delete(ObjectKey.ofHost("s", odd.hostNqn()))))
                .isEqualTo(plain);
    }
}
