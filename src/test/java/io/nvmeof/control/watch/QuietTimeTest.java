package io.nvmeof.control.watch;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.format.FileStamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QuietTimeTest {
    private final QuietTime quiet = new QuietTime();
    private Path file;

    @BeforeEach
    void applyAWholeFile(@TempDir Path folder) throws IOException {
        file = Files.writeString(folder.resolve("file"), "one two three");
        quiet.applied(stamps());
    }

    private List<FileStamp> stamps() {
        return List.of(FileStamp.of(file));
    }

    private int stillPollsNeeded() {
        int polls = 0;
        while (!quiet.isStill(stamps()) || quiet.expectsMore(stamps())) {
            assertThat(++polls).isLessThan(100);
        }
        return polls;
    }

    @Test
    void eachPieceWaitsHoweverLongTheFileIs() throws IOException {
        Files.writeString(file, "one");
        assertThat(stillPollsNeeded()).isEqualTo(QuietTime.POLLS_AFTER_A_WRITE);
        Files.writeString(file, " two", APPEND);
        assertThat(quiet.expectsMore(stamps())).isTrue();
        assertThat(stillPollsNeeded()).isEqualTo(QuietTime.POLLS_AFTER_A_WRITE);
        Files.writeString(file, " three four", APPEND);
        assertThat(stillPollsNeeded()).isEqualTo(QuietTime.POLLS_AFTER_A_WRITE);
    }

    @Test
    void aNewFileThatIsWrittenUnderItsNameWaitsToo() throws IOException {
        Files.move(file, file.resolveSibling("backup"));
        Files.writeString(file, "one");
        quiet.noteWrite();
        assertThat(stillPollsNeeded()).isEqualTo(QuietTime.POLLS_AFTER_A_WRITE);
    }

    @Test
    void aFileThatVanishesWaitsOnce() throws IOException {
        Files.delete(file);
        assertThat(stillPollsNeeded()).isEqualTo(QuietTime.POLLS_AFTER_A_WRITE);
        quiet.applied(stamps());
        Files.writeString(file, "one");
        assertThat(stillPollsNeeded()).isOne();
    }

    @Test
    void aShorterFileThatIsRenamedIntoPlaceIsWhole() throws IOException {
        Files.move(Files.writeString(file.resolveSibling("next"), "one"), file, ATOMIC_MOVE);
        assertThat(stillPollsNeeded()).isOne();
    }
}
