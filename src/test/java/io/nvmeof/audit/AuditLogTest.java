package io.nvmeof.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.Edits;
import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditLogTest {
    private static final Actor ALICE = new Actor("alice", "192.0.2.7");
    private static final long MOST_BYTES = 32 << 10;

    @TempDir
    Path folder;

    private StateFolder state;
    private AuditLog log;

    @BeforeEach
    void open() {
        state = StateFolder.open(folder);
        log = new AuditLog(state, MOST_BYTES);
    }

    @AfterEach
    void close() throws IOException {
        state.close();
    }

    private static Changes.Change upload(String volume) {
        return new Changes.Change("upload", "volume", null, volume, null);
    }

    private List<AuditEntry> all() {
        return log.find(new AuditQuery(null, 1000, "", "", ""));
    }

    private List<Path> files() throws IOException {
        return new AuditFiles(state, MOST_BYTES).list();
    }

    @Test
    void aChangeHasItsValuesAndNoKey() throws IOException {
        String document = "{'hosts': [{'hostNqn': 'h', 'dhchapKey': '%s', 'limits': {'iops': %d}}]}";
        Configuration before = Edits.config(document.formatted(Edits.key(1), 5));

        log.record(
                ALICE,
                Changes.differences(before, Edits.put(before, document.formatted(Edits.key(2), 6))),
                List.of(),
                () -> {});

        assertThat(all()).singleElement().satisfies(entry -> {
            assertThat(List.of(entry.actor(), entry.address(), entry.action(), entry.subject()))
                    .containsExactly("alice", "192.0.2.7", "update", "h");
            assertThat(entry.before()).isEqualTo(Edits.json("{'limits': {'iops': 5}, 'dhchapKey': '(a key)'}"));
            assertThat(entry.after()).isEqualTo(Edits.json("{'limits': {'iops': 6}, 'dhchapKey': '(a key)'}"));
        });
        assertThat(Files.readString(files().getFirst())).doesNotContain("DHHC");
    }

    @Test
    void anEntryIsDurableBeforeItsChangeAndGoesIfThatFails() {
        List<Changes.Difference> change = List.of(new Changes.Difference(upload("failed"), null, null));
        log.record(ALICE, upload("first"));

        assertThatThrownBy(() -> log.record(ALICE, change, List.of(), () -> {
                    assertThat(new AuditLog(state, MOST_BYTES).find(new AuditQuery(null, 9, "", "", "failed")))
                            .hasSize(1);
                    assertThat(all()).hasSize(1);
                    throw ConfigException.notStored("full");
                }))
                .hasMessage("full");

        log.record(ALICE, upload("last"));
        assertThat(all()).extracting(AuditEntry::subject).containsExactly("first", "last");
    }

    @Test
    void aChangeThatCannotBeRecordedIsNotMade() throws IOException {
        Files.createFile(folder.resolve(StateFolder.AUDIT));

        Edits.assertRefused(
                () -> log.record(
                        ALICE, List.of(new Changes.Difference(upload("a"), null, null)), List.of(), Assertions::fail),
                ConfigException.Kind.NOT_STORED,
                "audit log");
    }

    @Test
    void aLineThatACrashCutAnywhereCostsOnlyItself() throws IOException {
        log.record(ALICE, upload("whole"));
        Path file = files().getFirst();
        int start = (int) Files.size(file);
        log.record(ALICE, upload("cut \u00e9"));
        byte[] bytes = Files.readAllBytes(file);

        for (int end = start; end < bytes.length - 1; end += 3) {
            Files.write(file, Arrays.copyOf(bytes, end));
            log = new AuditLog(state, MOST_BYTES);
            log.record(ALICE, upload("next"));

            assertThat(all()).extracting(AuditEntry::subject).containsExactly("whole", "next");
        }
    }

    @Test
    void theOldestEntriesGoAndTheRestCanBePaged() throws IOException {
        IntStream.rangeClosed(1, 400).forEach(number -> log.record(ALICE, upload("v" + number)));

        assertThat(files().stream().mapToLong(file -> file.toFile().length()).sum())
                .isBetween(MOST_BYTES * 3 / 4, MOST_BYTES + 200);
        List<AuditEntry> paged = new ArrayList<>();
        List<AuditEntry> page = log.find(new AuditQuery(0L, 7, "", "", ""));
        while (!page.isEmpty()) {
            paged.addAll(page);
            page = log.find(new AuditQuery(page.getLast().id(), 7, "", "", ""));
        }
        assertThat(paged)
                .isEqualTo(all())
                .extracting(AuditEntry::id)
                .isSorted()
                .endsWith(400L)
                .doesNotContain(1L);
        assertThat(log.find(new AuditQuery(null, 2, "alice", "upload", "v39")))
                .extracting(AuditEntry::subject)
                .containsExactly("v398", "v399");
    }
}
