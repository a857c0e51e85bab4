package io.nvmeof.config.store;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.FileDefinitions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigStoreTest {
    private static final String DISKS = "nqn.2026-01.com.example:disks";

    private StateFolder folder;
    private ConfigStore store;

    @BeforeEach
    void open(@TempDir Path path) {
        folder = StateFolder.open(path);
        store = new ConfigStore(folder);
    }

    @AfterEach
    void close() throws IOException {
        folder.close();
    }

    /** What the fixture holds: every field, with a rotation under way and what was learned from the disks. */
    static Configuration everything() {
        String text = fixture("everything.yaml");
        Configuration config = Configuration.EMPTY;
        for (String version : List.of(text.replace(key(1), key(9)), text)) {
            config = edit(
                    config, draft -> FileDefinitions.apply(draft, new TreeMap<>(Map.of("/etc/a.yaml", yaml(version)))));
        }
        NamespaceConfig file = config.namespace(new NamespaceKey(DISKS, 1));
        NamespaceConfig device = config.namespace(new NamespaceKey(DISKS, 2));
        return config.withNamespaces(Map.of(
                new NamespaceKey(DISKS, 1),
                        file.withStorage(file.backend().withCreated(true), 4096, file.identifiers()),
                new NamespaceKey(DISKS, 2),
                        device.withStorage(
                                device.backend().asSeen("naa.5000c500a1b2c3d4", 1L << 40), 512, device.identifiers())));
    }

    @Test
    void version1OpensWholeAndSurvivesASave() throws IOException {
        assertThat(store.load()).isEmpty();
        Files.writeString(folder.file(StateFolder.CONFIG), fixture("config-v1.json"));
        assertThat(store.load()).contains(everything());
        store.save(Configuration.EMPTY);
        assertThat(store.load()).contains(Configuration.EMPTY);
        store.save(everything());
        assertThat(store.load()).contains(everything());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.file(StateFolder.CONFIG))))
                .isEqualTo("rw-------");
    }

    @Test
    void aChangedBitOrACutAnywhereIsNoticed() throws IOException {
        byte[] good = fixture("config-v1.json").getBytes(UTF_8);
        for (int at = 0; at < good.length; at += 7) {
            byte[] flipped = good.clone();
            flipped[at] ^= (byte) (1 << (at % 8));
            for (byte[] bad : List.of(flipped, Arrays.copyOf(good, at))) {
                Files.write(folder.file(StateFolder.CONFIG), bad);
                assertRefused(store::load, CONFLICT, folder.file(StateFolder.CONFIG) + " is damaged");
            }
        }
    }

    @Test
    void aNewerVersionIsNamed() throws IOException {
        Files.writeString(folder.file(StateFolder.CONFIG), "{\"version\":8,\"anything\":[]}");
        assertRefused(store::load, CONFLICT, "version 8", "newer");
    }

    @Test
    void aLinkToNothingIsNotAnEmptyStore() throws IOException {
        Files.createSymbolicLink(folder.file(StateFolder.CONFIG), Path.of("unmounted/config.json"));
        assertRefused(store::load, CONFLICT, "cannot be read");
    }

    @Test
    void halfAFileFromACrashIsIgnoredAndReplaced() throws IOException {
        store.save(everything());
        Path staging = Files.writeString(Path.of(folder.file(StateFolder.CONFIG) + ".new"), "{\"version\":1,");
        assertThat(store.load()).contains(everything());
        store.save(Configuration.EMPTY);
        assertThat(staging).doesNotExist();
    }
}
