package io.nvmeof.config.edit;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.load;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.spec;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Who owns what, between configuration files and the API. */
class FileDefinitionsTest {
    private static final String ALL = """
            listeners: [{name: l, address: '::'}]
            referrals: [{name: r, address: '::1'}]
            subsystems: [{nqn: s, allowAnyHost: true, hosts: [h], namespaces: [{nsid: 1, backend: {type: memory, size: 1M}}]}]
            """;
    private static final NamespaceSpec DISK = spec("{'backend': {'type': 'null', 'size': '1M'}}", NamespaceSpec.class);

    private final Configuration loaded = load(Configuration.EMPTY, ALL);

    @Test
    void aReloadKeepsWhatWasGeneratedAndADroppedObjectGoes() {
        assertThat(load(loaded, ALL)).isEqualTo(loaded);
        assertThat(load(loaded, "{}").spec()).isEqualTo(Configuration.EMPTY.spec());
    }

    @Test
    void theApiMayRepeatAFileButNotChangeIt() {
        assertThat(put(loaded, loaded.spec())).isEqualTo(loaded);
        assertThat(put(loaded, "{}")).isEqualTo(loaded);
        List<Consumer<Draft>> changes = List.of(
                draft -> draft.delete(ObjectKey.ofListener("l")),
                draft -> draft.delete(ObjectKey.ofReferral("r")),
                draft -> draft.delete(ObjectKey.ofSubsystem("s")),
                draft -> draft.delete(ObjectKey.ofHost("s", "h")),
                draft -> draft.put(ObjectKey.ofHost("s", "h"), spec("{'dhchapKey': '" + key(1) + "'}", HostSpec.class)),
                draft -> draft.put(new NamespaceKey("s", 1).asObject(), DISK),
                draft -> draft.put(
                        ObjectKey.ofSubsystem("s"), spec("{'allowAnyHost': true, 'hosts': []}", SubsystemSpec.class)));
        changes.forEach(change -> assertRefused(() -> edit(loaded, change), CONFLICT, "the file /file0"));
    }

    @Test
    void whatTheApiAddedOutlivesTheFileAndIsNotLeftOpen() {
        Configuration added = edit(loaded, draft -> draft.put(new NamespaceKey("s", 2).asObject(), DISK));
        assertThat(load(added, ALL)).isEqualTo(added);
        SubsystemConfig left = load(added, "{}").subsystem("s");
        assertThat(left.namespaces()).containsOnlyKeys(2);
        assertThat(left.hosts()).isEmpty();
        assertThat(left.allowAnyHost()).isFalse();
    }

    @Test
    void aFileThatIsNoLongerListedLeavesItsObjectsToTheApi() {
        Configuration released = load(loaded);
        assertThat(released.spec()).isEqualTo(loaded.spec());
        assertThat(put(released, "{}").spec()).isEqualTo(Configuration.EMPTY.spec());
        assertThat(load(released, ALL)).isEqualTo(loaded);
    }

    @Test
    void aLaterFileOnlyAdds() {
        assertThat(load(loaded, ALL, "subsystems: [{nqn: s, hosts: [g]}]")
                        .host("s", "g")
                        .file())
                .isEqualTo("/file1");
        assertRefused(
                () -> load(loaded, ALL, "subsystems: [{nqn: s, hosts: [h]}]"),
                INVALID,
                "already defined in /file0",
                "/file1");
        assertRefused(() -> load(loaded, ALL, "subsystems: [{nqn: s, model: m}]"), INVALID, "may only add");
    }
}
