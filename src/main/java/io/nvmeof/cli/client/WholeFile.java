package io.nvmeof.cli.client;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** A file that appears under its name only once it is whole and durable. Only its owner can read it. */
public final class WholeFile implements AutoCloseable {
    private final Path file;
    private final Path folder;
    private final Path part;
    private final FileChannel channel;

    public WholeFile(Path path) throws IOException {
        file = path.toAbsolutePath();
        folder = requireNonNull(file.getParent());
        part = Files.createTempFile(folder, ".nvmeof-", ".part");
        part.toFile().deleteOnExit();
        channel = FileChannel.open(part, StandardOpenOption.WRITE);
    }

    public FileChannel channel() {
        return channel;
    }

    public void commit() throws IOException {
        channel.force(true);
        Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
        Files.deleteIfExists(part);
    }
}
