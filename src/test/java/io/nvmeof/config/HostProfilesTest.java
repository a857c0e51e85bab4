package io.nvmeof.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.edit.ExpiredKeys;
import io.nvmeof.config.field.ConfigException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What documents, files and deletions do to the hosts under {@code /hosts}. */
class HostProfilesTest {
    private static final String KEYED =
            "{'hostNqn': 'h', 'dhchapKey': '" + Edits.key(1) + "', 'groups': ['web'], 'suspended': true}";
    private static final Configuration BOTH = Edits.config("{'hosts': [" + KEYED
            + ", {'hostNqn': 'plain', 'limits': {'iops': 5}}], 'subsystems': [{'nqn': 's', 'hosts': ['h']}]}");

    private static HostProfile host(Configuration config) {
        return config.policies().hosts().get("h");
    }

    @Test
    void aDocumentWithoutTheListAndOneThatIsPutBackChangeNone() {
        assertThat(Edits.put(BOTH, "{}").policies()).isEqualTo(BOTH.policies());
        assertThat(Edits.put(BOTH, BOTH.spec())).isEqualTo(BOTH);
    }

    @Test
    void oneThatIsLeftOutKeepsOnlyItsKeys() {
        Configuration fromFile = Edits.load(Configuration.EMPTY, "hosts: [" + KEYED + ", {hostNqn: plain}]");

        for (Configuration after :
                List.of(Edits.put(BOTH, "{'hosts': []}"), Edits.load(fromFile, "hosts:\n# - hostNqn: h\n"))) {
            assertThat(after.policies().hosts()).containsOnlyKeys("h");
            assertThat(host(after)).isEqualTo(host(BOTH).bare());
            assertThat(host(after).access().keys().host()).isEqualTo(Edits.key(1));
        }
    }

    @Test
    void aDeletionCannotLetAListedHostInWithoutItsKey() {
        Edits.assertRefused(
                () -> Edits.edit(BOTH, draft -> draft.delete(ObjectKey.ofHostProfile("h"))),
                ConfigException.Kind.CONFLICT,
                "subsystem 's'",
                "no key");

        assertThat(host(Edits.edit(Edits.put(BOTH, "{}"), draft -> draft.delete(ObjectKey.ofHostProfile("h")))))
                .isNull();
    }

    @Test
    void aFileThatTakesOneOverKeepsWhatItDoesNotStateAndThenOwnsIt() {
        Configuration owned = Edits.load(BOTH, "hosts: [{hostNqn: h, groups: [db]}]");

        assertThat(host(owned).suspended()).isTrue();
        assertThat(host(owned).groups()).containsExactly("db");
        Edits.assertRefused(
                () -> Edits.put(owned, "{'hosts': [{'hostNqn': 'h'}]}"), ConfigException.Kind.CONFLICT, "/file0");
    }

    @Test
    void aReplacedKeyIsErasedAfterItsOverlap() {
        Configuration rotated = Edits.put(BOTH, "{'hosts': [{'hostNqn': 'h', 'dhchapKey': '" + Edits.key(2) + "'}]}");
        Instant later = Edits.NOW.plus(Duration.ofDays(2));
        assertThat(ExpiredKeys.areIn(rotated, later)).isTrue();

        Draft draft = new Draft(rotated, later);
        ExpiredKeys.erase(draft);

        assertThat(host(draft.finish().after()).access().keys().retired()).isEmpty();
    }

    @Test
    void aSubsystemStaysSuspendedUntilItIsToldOtherwise() {
        Configuration suspended = Edits.config("{'subsystems': [{'nqn': 's', 'suspended': true}]}");

        assertThat(Edits.put(suspended, "{'subsystems': [{'nqn': 's'}]}").suspends("s", "h"))
                .isTrue();
        assertThat(Edits.put(suspended, "{'subsystems': [{'nqn': 's', 'suspended': false}]}")
                        .suspends("s", "h"))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'iops': 0}",
                "{'iops': -1}",
                "{'iops': 10000001}",
                "{'bytesPerSecond': 100}",
                "{'bytesPerSecond': '1PiB'}",
                "{'iop': 1}"
            })
    void aLimitThatCannotBeMeantIsRefused(String limits) {
        Edits.assertRefused(
                () -> Edits.config("{'hosts': [{'hostNqn': 'h', 'limits': " + limits + "}]}"),
                ConfigException.Kind.INVALID,
                "hosts[0].limits");
    }

    @Test
    void theApiSuspendsAFilesHostOverReloads() {
        String file = "hosts: [{hostNqn: h, groups: [db]}]";
        String put = "{'hosts': [{'hostNqn': 'h', 'groups': ['db'], 'suspended': %s}]}";

        Configuration suspended =
                Edits.load(Edits.put(Edits.load(Configuration.EMPTY, file), put.formatted(true)), file);

        assertThat(host(suspended).suspended()).isTrue();
        assertThat(host(Edits.load(Edits.put(suspended, put.formatted(false)), file))
                        .suspended())
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'allowAnyHost': true  | KEY               | ``  | true
        'hostGroups': ['web'] | 'groups': ['web'] | KEY | true
        'hostGroups': ['web'] | 'groups': ['db']  | KEY | false
        'hostGroups': ['web'] | 'groups': ['web'], KEY | KEY | false
        """)
    void anEntryThatIsLeftOutStaysIfItsHostWouldGetInWithNoKey(
            String access, String profile, String entry, boolean stays) {
        String key = "'dhchapKey': '" + Edits.key(1) + "'";
        String document = "{'hosts': [{'hostNqn': 'h', " + profile + "}], 'subsystems': [{'nqn': 's', " + access
                + ", 'hosts': [%s]}]}";
        Configuration before = Edits.config(
                document.formatted("{'hostNqn': 'h', " + entry + "}").replace("KEY", key));

        assertThat(Edits.put(before, document.formatted("").replace("KEY", key)).host("s", "h") != null)
                .isEqualTo(stays);
    }
}
