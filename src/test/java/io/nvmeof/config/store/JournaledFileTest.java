package io.nvmeof.config.store;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.spec;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that are large enough to be amended. */
class JournaledFileTest {
    private static final Path RELEASED = Path.of("src/test/resources/io/nvmeof/control/stored-node/state-2");

    private StateFolder folder;
    private ConfigStore store;
    private Path file;
    private Configuration config;

    @BeforeEach
    void open(@TempDir Path path) throws IOException {
        folder = StateFolder.open(path);
        store = new ConfigStore(folder);
        file = folder.file(StateFolder.CONFIG);
        config = withSubsystems(100);
        store.save(config);
    }

    @AfterEach
    void close() throws IOException {
        folder.close();
    }

    private static String nqn(int index) {
        return "nqn.2026-01.com.example:" + index;
    }

    private static Configuration withSubsystems(int count) {
        return edit(
                Configuration.EMPTY,
                draft -> IntStream.range(0, count).forEach(i -> {
                    draft.put(ObjectKey.ofSubsystem(nqn(i)), spec("{}", SubsystemSpec.class));
                    putNamespace(draft, i, 1);
                }));
    }

    private static void putNamespace(Draft draft, int subsystem, int nsid) {
        draft.put(
                ObjectKey.ofNamespace(nqn(subsystem), nsid),
                spec("{\"backend\": {\"type\": \"null\", \"size\": \"1MiB\"}}", NamespaceSpec.class));
    }

    private void change(Consumer<Draft> change) throws IOException {
        config = edit(config, change);
        store.save(config);
    }

    private Optional<Configuration> loadAnew() {
        return new ConfigStore(folder).load();
    }

    private long bytesThatAPutChanges() throws IOException {
        byte[] before = Files.readAllBytes(file);
        Object inode = Files.getAttribute(file, "fileKey");
        change(draft -> putNamespace(draft, 7, 2));
        byte[] after = Files.readAllBytes(file);
        assertThat(Files.getAttribute(file, "fileKey")).isEqualTo(inode);
        assertThat(after).hasSameSizeAs(before);
        return IntStream.range(0, after.length)
                .filter(at -> before[at] != after[at])
                .count();
    }

    @Test
    void aChangeWritesItsSubsystemHoweverManyOthersThereAre() throws IOException {
        assertThat(bytesThatAPutChanges()).isLessThan(1200);
        config = withSubsystems(1000);
        store = new ConfigStore(folder);
        store.save(config);
        assertThat(bytesThatAPutChanges()).isLessThan(1200);
        assertThat(loadAnew()).contains(config);
    }

    @Test
    void everyChangeIsReadBackAlsoWhenTheRoomRunsOut() throws IOException {
        Random random = new Random(20260101);
        for (int step = 0; step < 80; step++) {
            int index = random.nextInt(100);
            int nsid = 1 + random.nextInt(3);
            change(draft -> {
                if (!draft.subsystems().containsKey(nqn(index))) {
                    draft.put(ObjectKey.ofSubsystem(nqn(index)), spec("{}", SubsystemSpec.class));
                } else if (nsid == 1) {
                    draft.delete(ObjectKey.ofSubsystem(nqn(index)));
                } else {
                    putNamespace(draft, index, nsid);
                }
            });
            assertThat(loadAnew()).contains(config);
        }
    }

    @Test
    void aPowerLossBeforeTheHeaderLeavesTheOldStateWhicheverBytesHaveLanded() throws IOException {
        change(draft -> putNamespace(draft, 1, 2));
        Configuration old = config;
        byte[] before = Files.readAllBytes(file);
        change(draft -> putNamespace(draft, 2, 2));
        byte[] after = Files.readAllBytes(file);
        int header = new String(before, UTF_8).indexOf('\n') + 1;
        int from = header + Arrays.mismatch(before, header, before.length, after, header, after.length);
        int to = new String(after, UTF_8).lastIndexOf('\n') + 1;
        for (int cut = from; cut <= to; cut += 61) {
            for (int[] landed : new int[][] {{from, cut}, {cut, to}}) {
                byte[] torn = before.clone();
                System.arraycopy(after, landed[0], torn, landed[0], landed[1] - landed[0]);
                Files.write(file, torn);
                assertThat(loadAnew()).contains(old);
            }
        }
        store = new ConfigStore(folder);
        config = store.load().orElseThrow();
        change(draft -> putNamespace(draft, 3, 2));
        assertThat(loadAnew()).contains(config);
    }

    @Test
    void aChangedBitOrACutInWhatWasAcknowledgedIsNoticed() throws IOException {
        change(draft -> putNamespace(draft, 1, 2));
        byte[] good = Files.readAllBytes(file);
        int end = new String(good, UTF_8).lastIndexOf('\n') + 1;
        for (int at = 0; at < end; at += at < 64 || at > end - 16 ? 1 : Math.min(499, end - 15 - at)) {
            byte[] flipped = good.clone();
            flipped[at] ^= (byte) (1 << (at % 8));
            for (byte[] bad : List.of(flipped, Arrays.copyOf(good, at))) {
                Files.write(file, bad);
                assertRefused(store::load, CONFLICT, "the stored file " + file);
            }
        }
    }

    @Test
    void aKeyThatHasGoneIsNotLeftInTheFile() throws IOException {
        ObjectKey host = ObjectKey.ofHost(nqn(1), "nqn.2026-01.com.example:host");
        change(draft -> draft.put(host, spec("{\"dhchapKey\": \"" + key(1) + "\"}", HostSpec.class)));
        assertThat(file).content().contains(key(1));
        change(draft -> draft.delete(host));
        assertThat(file).content().doesNotContain(key(1));
    }

    @Test
    void aFileThatWasDeletedOrPutBackMeanwhileIsWrittenWhole() throws IOException {
        byte[] backup = Files.readAllBytes(file);
        change(draft -> putNamespace(draft, 1, 2));
        Files.write(file, backup);
        change(draft -> putNamespace(draft, 2, 2));
        assertThat(loadAnew()).contains(config);
        Files.delete(file);
        change(draft -> putNamespace(draft, 3, 2));
        assertThat(loadAnew()).contains(config);
    }

    @Test
    void theFixturesOpenWithTheirAmendments() throws IOException {
        DiskFile disks = new DiskFile(folder, _ -> Inode.UNKNOWN);
        List<String> names = List.of(StateFolder.CONFIG, StateFolder.DISKS, StateFolder.KNOWN_DISKS);
        for (String name : names) {
            Files.write(folder.file(name), Files.readAllBytes(RELEASED.resolve(name)));
        }
        SubsystemConfig released =
                loadAnew().orElseThrow().subsystems().values().getFirst();
        DiskFile.Stored releasedDisks = disks.load().orElseThrow().document();
        for (String name : names) {
            Files.writeString(folder.file(name), fixture("journaled/" + name));
        }

        SubsystemConfig amended = loadAnew().orElseThrow().subsystem(released.nqn());
        assertThat(amended.model()).isEqualTo("amended");
        assertThat(amended.namespaces()).isEqualTo(released.namespaces());
        DiskRecord first = releasedDisks.disks().getFirst();
        var steps =
                List.of(new DiskFile.Step(List.of(first.identifiers().uuid()), null), new DiskFile.Step(null, first));
        assertThat(disks.load()).contains(new Amended<>(releasedDisks, List.of(new DiskFile.Amendment(steps))));
        KnownDisksFile.Stored known = new KnownDisksFile(folder).load().orElseThrow();
        assertThat(known.ids()).endsWith(7L, 8L);
        assertThat(known.hosts()).endsWith(9L, 10L);
    }
}
