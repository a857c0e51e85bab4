package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.lab.Wait;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.reservation.ReservationType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReservationRecordsTest {
    private static final NamespaceKey KEY = new NamespaceKey("nqn.2026-01.com.example:disks", 1);
    private static final Identifiers IDS =
            new Identifiers("7c1e5a90-2b3d-4f68-9e07-a41d6c83b2f5", "0".repeat(32), "0".repeat(16));
    private static final UUID FIRST = new UUID(9, 9);
    private static final UUID SECOND = new UUID(1, 1);
    private static final ReservationState HELD = held();

    private final List<Event> events = new CopyOnWriteArrayList<>();
    private StateFolder folder;
    private ReservationFiles files;
    private Path file;

    private static ReservationState held() {
        Map<UUID, Long> keys = new LinkedHashMap<>();
        keys.put(FIRST, -2L);
        keys.put(SECOND, 7L);
        return new ReservationState(-1, keys, ReservationType.WRITE_EXCLUSIVE_REGISTRANTS_ONLY, SECOND, true);
    }

    @BeforeEach
    void open(@TempDir Path path) {
        folder = StateFolder.open(path);
        files = new ReservationFiles(folder);
        file = files.fileOf(KEY, IDS);
    }

    @AfterEach
    void close() throws IOException {
        folder.close();
    }

    private ReservationRecords start() {
        return new ReservationRecords(files, events::add);
    }

    @Test
    void version1IsReadAndWrittenAsItWasReleased() throws IOException {
        Path fixture = Path.of("src/test/resources/io/nvmeof/control/reservations-v1.json");
        start().open(KEY, IDS).save(HELD).join();
        assertThat(file)
                .hasFileName("bcdd4282-a759-338c-b6b9-b3900639540a.json")
                .hasSameBinaryContentAs(fixture);
        ReservationState loaded = start().open(KEY, IDS).reservations().state();
        assertThat(loaded).isEqualTo(HELD);
        assertThat(loaded.keys().keySet()).containsExactly(FIRST, SECOND);
    }

    @Test
    void nothingIsKeptOncePersistenceIsOffOrTheNamespaceIsDeleted() {
        ReservationRecords.Entry record = start().open(KEY, IDS);
        record.save(HELD).join();
        record.save(HELD.withPersistence(false)).join();
        assertThat(files.list()).isEmpty();
        CompletableFuture.allOf(record.save(HELD), record.delete(), record.save(HELD))
                .join();
        assertThat(files.list()).isEmpty();
    }

    @Test
    void aFileThatACrashLeftGoesToNoOtherDisk() {
        start().open(KEY, IDS).save(HELD).join();
        ReservationRecords records = start();
        Identifiers other = new Identifiers(FIRST.toString(), IDS.nguid(), IDS.eui64());
        assertThat(records.open(KEY, other).reservations().state()).isEqualTo(ReservationState.NONE);
        records.deleteUnclaimed(List.of()).join();
        assertThat(files.list()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"type\":3,type\":1,is damaged", "version\":1,version\":2,newer"})
    void aFileThatCannotBeReadIsReportedAndNeverOverwritten(String good, String bad, String cause) throws IOException {
        files.save(file, KEY, HELD);
        String text = Files.readString(file).replace(good, bad);
        Files.writeString(file, text);
        ReservationRecords.Entry record = start().open(KEY, IDS);
        record.recheck();
        assertThat(record.damage()).contains(file.toString(), cause);
        assertThat(record.save(HELD)).failsWithin(Wait.DEADLINE);
        assertThat(file).hasContent(text);
        assertThat(events).extracting(Event::type).containsExactly(EventType.STORAGE_ERROR);
    }
}
