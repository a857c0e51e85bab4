package io.nvmeof.control.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.sys.Leases;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each case runs with leases, and as for a target that may take none. */
class FileWritersTest {
    @TempDir
    Path folder;

    private static FileWriters watching(Path path, boolean leases) {
        var writers = new FileWriters(List.of(path), leases ? Leases::writersOf : _ -> Leases.Writers.UNKNOWN);
        assertThat(writers.findUnfinished()).isEmpty();
        return writers;
    }

    private static OutputStream begin(Path file) throws IOException {
        OutputStream out = Files.newOutputStream(file);
        out.write("subsystems:\n".getBytes(UTF_8));
        return out;
    }

    private static void assertUnfinishedUntilClosed(FileWriters writers, Path listed, Path written) throws IOException {
        try (OutputStream _ = begin(written)) {
            assertThat(writers.findUnfinished()).contains(listed);
            Files.readString(written);
            assertThat(writers.findUnfinished()).contains(listed);
        }
        assertThat(writers.findUnfinished()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFileIsUnfinishedWhileItIsMadeRewrittenOrMadeAgain(boolean leases) throws IOException {
        Path file = folder.resolve("config.yaml");
        try (FileWriters writers = watching(file, leases)) {
            assertUnfinishedUntilClosed(writers, file, file);
            assertUnfinishedUntilClosed(writers, file, file);
            Files.delete(file);
            assertUnfinishedUntilClosed(writers, file, file);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteUnderAnotherNameCounts(boolean leases) throws IOException {
        Path real =
                Files.createFile(Files.createDirectory(folder.resolve("data")).resolve("real"));
        Path listed = Files.createSymbolicLink(folder.resolve("config.yaml"), real);
        Path hardLink = Files.createLink(folder.resolve("other"), real);
        try (FileWriters writers = watching(listed, leases)) {
            assertUnfinishedUntilClosed(writers, listed, real);
            assertUnfinishedUntilClosed(writers, listed, hardLink);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRenameEndsTheWaitAndNeighboursDoNotCount(boolean leases) throws IOException {
        Path file = Files.createFile(folder.resolve("config.yaml"));
        try (FileWriters writers = watching(file, leases);
                OutputStream stalled = begin(file);
                OutputStream _ = begin(folder.resolve("neighbour"))) {
            assertThat(writers.findUnfinished()).contains(file);
            Files.move(Files.writeString(folder.resolve("next"), "{}"), file, StandardCopyOption.ATOMIC_MOVE);
            stalled.write('x');
            assertThat(writers.findUnfinished()).isEmpty();
        }
    }

    @Test
    void aLeaseShowsAWriterThatBeganBeforeTheTarget() throws IOException {
        Path file = folder.resolve("config.yaml");
        try (OutputStream _ = begin(file);
                var writers = new FileWriters(List.of(file), Leases::writersOf)) {
            assertThat(writers.findUnfinished()).contains(file);
        }
    }
}
