package io.nvmeof.config.edit;

import static io.nvmeof.config.Edits.NOW;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.load;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.spec;
import static io.nvmeof.config.Edits.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a whole document leaves out goes, whichever way it comes, and is as it was if it returns. */
class AbsencesTest {
    private static final String LISTED = "subsystems: [{nqn: s, hosts: [h]}]";
    private static final List<String> WITHOUT_THE_HOST = List.of(
            "subsystems: [{nqn: s, hosts: []}]",
            "subsystems:\n- nqn: s\n  hosts:\n  # - h\n",
            "subsystems: [{nqn: s, hosts: null}]",
            "subsystems: [{nqn: s}]",
            "{}");

    enum Way {
        FILE,
        BODY;

        Configuration apply(Configuration before, String document) {
            return this == FILE ? load(before, document) : put(before, yaml(document));
        }

        /** A host in the middle of a rotation. */
        Configuration locked() {
            return apply(apply(Configuration.EMPTY, keyed(1)), keyed(2));
        }
    }

    private static String keyed(int fill) {
        return "subsystems: [{nqn: s, hosts: [{hostNqn: h, dhchapKey: '%s', dhchapControllerKey: '%s'}]}]"
                .formatted(key(fill), key(9));
    }

    private static String stored(Configuration config) {
        return new String(Documents.bytes(config), UTF_8);
    }

    @ParameterizedTest
    @EnumSource
    void aHostThatIsLeftOutIsRevokedAndReturnsWithItsKeysAfterARestart(Way way, @TempDir Path state)
            throws IOException {
        Configuration locked = way.locked();
        assertThat(locked.host("s", "h").keys().retired()).hasSize(1);
        try (StateFolder folder = StateFolder.open(state)) {
            for (String document : WITHOUT_THE_HOST) {
                Configuration without = way.apply(locked, document);
                assertThat(without.host("s", "h")).as(document).isNull();
                new ConfigStore(folder).save(without);
                Configuration restarted = new ConfigStore(folder).load().orElseThrow();
                assertThat(way.apply(restarted, document)).as(document).isEqualTo(without);
                assertThat(way.apply(restarted, LISTED)).as(document).isEqualTo(locked);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void namespacesThatAreLeftOutGo(Way way) {
        String disk = "subsystems: [{nqn: s, namespaces: [{nsid: 1, backend: {type: memory, size: 1M}}]}]";
        assertThat(way.apply(way.apply(Configuration.EMPTY, disk), LISTED)
                        .subsystem("s")
                        .namespaces())
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aHostThatReturnsWithANewKeyHasNoOther(Way way) {
        Configuration without = way.apply(way.locked(), "{}");
        assertThat(way.apply(without, keyed(3)).host("s", "h").keys())
                .isEqualTo(new HostKeys(key(3), key(9), List.of()));
        String cleared = "subsystems: [{nqn: s, hosts: [{hostNqn: h, dhchapKey: null}]}]";
        assertThat(way.apply(without, cleared).host("s", "h").authRequired()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aHostWithAKeyStaysWhileAnyHostMayConnect(Way way) {
        Configuration open = way.apply(way.locked(), "subsystems: [{nqn: s, allowAnyHost: true, hosts: [h, g]}]");
        Configuration without = way.apply(open, "subsystems: [{nqn: s, allowAnyHost: true}]");
        assertThat(without.subsystem("s").hosts().values()).containsExactly(open.host("s", "h"));
        assertThat(way.apply(without, "subsystems: [{nqn: s}]").host("s", "h")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aDeleteByNameForgets(Way way) {
        Configuration locked = way.locked();
        Configuration without = way.apply(locked, "{}");
        Configuration noHost = edit(without, draft -> draft.delete(ObjectKey.ofHost("s", "h")));
        assertThat(stored(noHost))
                .doesNotContain("DHHC")
                .contains(locked.subsystem("s").serial());
        assertThat(edit(without, draft -> draft.delete(ObjectKey.ofSubsystem("s"))))
                .isEqualTo(Configuration.EMPTY);
    }

    @Test
    void aDeleteByNameLeavesNothingToRemember() {
        Configuration locked = Way.BODY.locked();
        assertThat(edit(locked, draft -> draft.delete(ObjectKey.ofHost("s", "h")))
                        .memos())
                .isEmpty();
        assertThat(edit(locked, draft -> draft.delete(ObjectKey.ofSubsystem("s"))))
                .isEqualTo(Configuration.EMPTY);
    }

    @Test
    void makingASubsystemByNameStartsAfreshUnlessAFileDroppedIt() {
        BiFunction<Configuration, String, Configuration> putSubsystem = (before, body) ->
                edit(before, draft -> draft.put(ObjectKey.ofSubsystem("s"), spec(body, SubsystemSpec.class)));
        for (Way way : Way.values()) {
            Configuration made = putSubsystem.apply(way.apply(way.locked(), "{}"), "{'hosts': ['h']}");
            assertThat(made.host("s", "h").authRequired()).isEqualTo(way == Way.FILE);
        }
        Configuration locked = Way.BODY.locked();
        assertThat(putSubsystem.apply(putSubsystem.apply(locked, "{'hosts': []}"), "{'hosts': ['h']}"))
                .isEqualTo(locked);
    }

    @Test
    void theOldestAreForgottenPastTheLimit() {
        String full = IntStream.range(0, Limits.SUBSYSTEMS)
                .mapToObj("{nqn: n%d}"::formatted)
                .collect(Collectors.joining(",", "subsystems: [", "]"));
        Configuration many = load(load(Configuration.EMPTY, LISTED), full);
        Configuration none = load(many, "{}");
        assertThat(none.memos()).hasSize(Limits.SUBSYSTEMS);
        assertThat(load(none, full).subsystems()).isEqualTo(many.subsystems());
    }

    @ParameterizedTest
    @EnumSource
    void aKeyWhoseOverlapHasEndedIsErasedAlsoWhileItsHostIsAway(Way way) {
        Instant end = NOW.plusSeconds(86_400);
        for (Configuration config : List.of(way.locked(), way.apply(way.locked(), "{}"))) {
            assertThat(ExpiredKeys.areIn(config, end.minusSeconds(1))).isFalse();
            assertThat(ExpiredKeys.areIn(config, end)).isTrue();
            Draft draft = new Draft(config, end);
            ExpiredKeys.erase(draft);
            assertThat(stored(draft.finish().after())).contains(key(2)).doesNotContain(key(1));
        }
    }
}
