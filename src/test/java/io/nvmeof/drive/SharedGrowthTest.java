package io.nvmeof.drive;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.drive.identity.FileOrDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two targets grow one file at once. */
class SharedGrowthTest {
    private static final int ROUNDS = 5000;

    private final AtomicLong nextSize = new AtomicLong();

    @Test
    void neitherCutsOffWhatTheOtherHasAdded(@TempDir Path folder) throws IOException {
        FileOrDevice found =
                FileOrDevice.atReal(Files.createFile(folder.toRealPath().resolve("disk")));

        CompletableFuture<Void> other = CompletableFuture.runAsync(() -> growAgainAndAgain(found));
        growAgainAndAgain(found);
        other.join();

        assertThat(found.real()).hasSize(nextSize.get());
    }

    private void growAgainAndAgain(FileOrDevice found) {
        for (int i = 0; i < ROUNDS; i++) {
            long bytes = nextSize.addAndGet(512);
            BackingFiles.grow(found, bytes, false, false);
            assertThat(found.real().toFile().length()).isGreaterThanOrEqualTo(bytes);
        }
    }
}
