package io.nvmeof.config.edit;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.load;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A file that names what it did not make changes only what it states. */
class TakeoversTest {
    private static final String LISTENER = "listeners: [{name: a, address: '::'}]\n";
    private static final String ADDS =
            "subsystems: [{nqn: s, namespaces: [{nsid: 2, backend: {type: memory, size: 1M}}]}]";
    private static final String TAKES_ALL = """
            listeners: [{name: a, address: '::'}]
            referrals: [{name: r, address: '::1'}]
            subsystems:
              - {nqn: s, model: m, hosts: [h], namespaces: [{nsid: 1, backend: {type: memory, size: 1M}}]}
            """;

    private final Configuration made = put(Configuration.EMPTY, yaml("""
            listeners: [{name: a, address: '::', port: 4421, anaStates: {1: inaccessible}}]
            referrals: [{name: r, address: '::1', port: 4422}]
            subsystems:
              - nqn: s
                model: m
                allowAnyHost: true
                listeners: [a]
                controllerIdMin: 100
                controllerIdMax: 199
                hosts: [{hostNqn: h, dhchapHash: sha512}]
                namespaces: [{nsid: 1, backend: {type: memory, size: 1M}, readOnly: true, hosts: [h]}]
            """));

    @Test
    void aFileThatOnlyAddsLeavesTheSubsystemToTheApi() {
        Configuration added = load(made, ADDS);
        assertThat(Changes.between(made, added))
                .containsExactly(new Changes.Change("create", "namespace", "s", "2", null));
        assertThat(added.subsystem("s").file()).isNull();
        assertThat(load(added, ADDS)).isEqualTo(added);
        assertThat(load(added, "{}").spec()).isEqualTo(made.spec());
    }

    @Test
    void theApiCannotRemoveWhatAFileAddedToItsSubsystem() {
        Configuration added = load(made, ADDS);
        assertRefused(
                () -> edit(added, draft -> draft.delete(ObjectKey.ofSubsystem("s"))),
                CONFLICT,
                "namespace 2",
                "/file0");
        SubsystemConfig left = put(added, "{}").subsystem("s");
        assertThat(left.namespaces()).containsOnlyKeys(2);
        assertThat(left.allowAnyHost()).isFalse();
    }

    @Test
    void whatIsNotStatedStaysOverReloadsRestartsAndAbsences(@TempDir Path state) throws IOException {
        Configuration taken = load(made, TAKES_ALL);
        assertThat(taken.spec()).isEqualTo(made.spec());
        assertThat(taken.subsystem("s").file()).isEqualTo("/file0");
        try (StateFolder folder = StateFolder.open(state)) {
            new ConfigStore(folder).save(taken);
            assertThat(load(new ConfigStore(folder).load().orElseThrow(), TAKES_ALL))
                    .isEqualTo(taken);
        }
        assertThat(Changes.between(made, load(load(taken, "{}"), TAKES_ALL)))
                .allSatisfy(change -> assertThat(change.fields()).isSubsetOf("uuid", "nguid", "portId"));
    }

    @Test
    void aFieldThatWasStatedOnceIsTheFiles() {
        Configuration stated = load(load(made, TAKES_ALL), TAKES_ALL.replace("model: m", "allowAnyHost: true"));
        SubsystemConfig dropped = load(stated, TAKES_ALL).subsystem("s");
        assertThat(dropped.allowAnyHost()).isFalse();
        assertThat(dropped.listeners()).containsExactly("a");
    }

    @Test
    void aLaterFileDoesNotWidenASubsystemWhoseOwnFileIsAway() {
        String first = LISTENER + "subsystems: [{nqn: s, listeners: [a], allowAnyHost: true, controllerIdMin: 100}]";
        Configuration both = load(Configuration.EMPTY, first, ADDS);
        for (Configuration before : List.of(both, load(both, LISTENER, "{}"))) {
            Configuration away = load(load(before, LISTENER, ADDS), LISTENER, ADDS);
            assertThat(away.subsystem("s").ownSpec())
                    .isEqualTo(both.subsystem("s").orphaned().ownSpec());
            assertThat(load(away, first, ADDS).subsystem("s").ownSpec())
                    .isEqualTo(both.subsystem("s").ownSpec());
        }
    }
}
