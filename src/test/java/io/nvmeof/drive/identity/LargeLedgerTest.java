package io.nvmeof.drive.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.field.BackendType;
import io.nvmeof.config.store.DiskFile;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.Inode;
import io.nvmeof.config.store.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A ledger whose file is large enough to be amended. */
class LargeLedgerTest {
    private static final int DISKS = 200;

    private static DiskRecord disk(int number, long bytes) {
        var identifiers = new Identifiers(new UUID(1, number).toString(), Identifiers.NO_NGUID, Identifiers.NO_EUI64);
        return new DiskRecord(
                identifiers,
                "s",
                number,
                BackendType.FILE,
                "/disks/" + number % 50,
                512,
                bytes,
                null,
                Evidence.none(true),
                DiskRecord.Faults.NONE);
    }

    private static DiskLedger.Edit put(DiskRecord disk) {
        return new DiskLedger.Edit(disk.names(), _ -> disk);
    }

    private static DiskLedger open(StateFolder folder) {
        return new DiskLedger(new DiskFile(folder, _ -> Inode.UNKNOWN));
    }

    @Test
    void whatIsSavedIsWhatTheNextStartKnows(@TempDir Path path) throws IOException {
        try (StateFolder folder = StateFolder.open(path)) {
            DiskLedger ledger = open(folder);
            ledger.stage(
                    IntStream.range(0, DISKS).mapToObj(i -> put(disk(i, 0))).toList());
            ledger.commit(Configuration.EMPTY);
            ledger.save();
            Random random = new Random(20260101);
            int amended = 0;
            for (int step = 1; step <= 60; step++) {
                DiskRecord disk = disk(random.nextInt(DISKS + 20), step);
                switch (random.nextInt(8)) {
                    case 0, 1 -> ledger.forget(disk.names());
                    case 2, 3 -> ledger.update(disk.names(), old -> old.with(new DiskRecord.Faults(true, null)));
                    default -> {
                        ledger.stage(List.of(put(disk)));
                        ledger.save();
                        assertThat(open(folder).find(disk.names())).isEqualTo(disk);
                        if (random.nextInt(5) == 0) {
                            ledger.abort();
                        } else {
                            ledger.commit(Configuration.EMPTY);
                        }
                    }
                }
                ledger.save();
                assertThat(open(folder).all()).isEqualTo(ledger.all());
                assertThat(ledger.at(disk.path()))
                        .isEqualTo(ledger.all().stream()
                                .filter(other -> other.path().equals(disk.path()))
                                .toList());
                amended += Files.readString(path.resolve("disks.json")).contains("steps") ? 1 : 0;
            }
            assertThat(amended).isGreaterThan(40);
        }
    }
}
