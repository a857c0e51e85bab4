package io.nvmeof.config;

import static io.nvmeof.config.Edits.NOW;
import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.config;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.spec;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.HostSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostKeysTest {
    private Configuration config = config("{'subsystems': [{'nqn': 's'}]}");
    private Instant now = NOW;

    private HostConfig putHost(String json) {
        Draft draft = new Draft(config, now);
        draft.put(ObjectKey.ofHost("s", "h"), spec(json, HostSpec.class));
        config = draft.finish().after();
        return config.host("s", "h");
    }

    private HostKeys putKey(int fill) {
        return putHost("{'dhchapKey': '" + key(fill) + "'}").keys();
    }

    @Test
    void omittedKeepsAKeyAndNullClearsIt() {
        assertThat(putHost("{}").authRequired()).isFalse();
        putKey(1);
        HostConfig kept = putHost("{'authRequired': false}");
        assertThat(kept.keys().host()).isEqualTo(key(1));
        assertThat(kept.authRequired()).isTrue();
        putKey(2);
        HostConfig cleared = putHost("{'dhchapKey': null}");
        assertThat(cleared.keys()).isEqualTo(HostKeys.NONE);
        assertThat(cleared.authRequired()).isFalse();
    }

    @Test
    void aBackupWithoutItsKeysOpensNothing() {
        putKey(1);
        config = put(Configuration.EMPTY, config.spec());
        HostConfig restored = putHost("{}");
        assertThat(restored.authRequired()).isTrue();
        assertThat(restored.keys().host()).isNull();
        assertThat(putHost("{'authRequired': false}").authRequired()).isFalse();
    }

    @Test
    void anOldKeyKeepsItsControllerKeyAndRepeatingDoesNotLengthenItsLife() {
        String pair = "{'dhchapKey': '%s', 'dhchapControllerKey': '%s', 'keyOverlapSeconds': 600}";
        putHost(pair.formatted(key(1), key(2)));
        HostKeys rotated = putHost(pair.formatted(key(3), key(4))).keys();
        assertThat(rotated)
                .isEqualTo(new HostKeys(
                        key(3), key(4), List.of(new HostKeys.Retired(key(1), key(2), NOW.getEpochSecond() + 600))));
        now = now.plusSeconds(100);
        assertThat(putHost(pair.formatted(key(3), key(4))).keys()).isEqualTo(rotated);
        assertThat(putHost("{}").keys()).isEqualTo(rotated);
        assertThat(putHost("{'keyOverlapSeconds': 5}")
                        .keys()
                        .retired()
                        .getFirst()
                        .expires())
                .isEqualTo(now.plusSeconds(5));
        assertThat(putHost("{'keyOverlapSeconds': 0}").keys().retired()).isEmpty();
    }

    @Test
    void noKeyThatStillWorksIsDroppedToMakeRoom() {
        IntStream.rangeClosed(1, 4).forEach(this::putKey);
        assertRefused(() -> putKey(5), CONFLICT, "2026-01-02T00:00:00Z");
        assertThat(putKey(2).retired()).extracting(HostKeys.Retired::host).containsExactly(key(4), key(3), key(1));
        now = now.plus(Duration.ofDays(1));
        assertThat(putKey(5).retired()).extracting(HostKeys.Retired::host).containsExactly(key(2));
    }

    @Test
    void aControllerKeyAloneIsRefused() {
        assertRefused(() -> putHost("{'dhchapControllerKey': '" + key(1) + "'}"), INVALID, "dhchapControllerKey");
    }

    @Test
    void aBlankInYamlDoesNotClearAKey() {
        putKey(1);
        String document = "subsystems: [{nqn: s, hosts: [{hostNqn: h, dhchapKey: %s}]}]";
        assertRefused(() -> put(config, yaml(document.formatted(""))), INVALID, "dhchapKey: is blank");
        assertThat(put(config, yaml(document.formatted("null"))).host("s", "h").authRequired())
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "- {nqn: h, dhchapHash: '%s'}",
                "- %s",
                "- nqn: h\n    dhchapKey: %s",
                "- {nqn: h, dhchapKey: 'x%s'}"
            })
    void aMisplacedKeyIsNotRepeatedInTheRefusal(String entry) {
        assertThatThrownBy(() -> put(config, yaml("subsystems:\n- nqn: s\n  hosts:\n  " + entry.formatted(key(1)))))
                .isInstanceOf(ConfigException.class)
                .hasMessageNotContaining("AQEB");
    }

    @Test
    void aChangeNamesTheFieldAndNothingShowsTheKey() {
        putKey(1);
        Configuration before = config;
        putKey(2);
        List<Changes.Change> changes = Changes.between(before, config);
        assertThat(changes).containsExactly(new Changes.Change("update", "host", "s", "h", List.of("dhchapKey")));
        assertThat(List.of(
                                config,
                                config.host("s", "h").keys().retired(),
                                Documents.tree(config.spec()),
                                yaml(fixture("everything.yaml")))
                        .toString())
                .doesNotContain("DHHC");
    }
}
