package io.nvmeof.audit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.store.StateFolder;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The audit log's files. Each is named for the id of its first entry, has its format's version in its first line, and then
 * has a line of JSON for each entry. They are only appended to, so a crash can harm no more than the last lines.
 */
final class AuditFiles {
    private static final byte[] HEADER = "{\"version\":1}".getBytes(StandardCharsets.US_ASCII);
    private static final Pattern NAME = Pattern.compile("\\d{18}\\.jsonl");
    private static final ObjectReader ENTRIES =
            new JsonMapper().readerFor(AuditEntry.class).without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** So many files make up the log's size, and the oldest goes as a whole. */
    private static final int FILES = 16;

    /** Where a file ended before some entries were appended. */
    record Mark(Path file, long bytes) {}

    private final StateFolder state;
    private final Path folder;
    private final long mostBytes;

    AuditFiles(StateFolder state, long mostBytes) {
        this.state = state;
        this.mostBytes = mostBytes;
        folder = state.file(StateFolder.AUDIT);
    }

    /** Oldest first. */
    List<Path> list() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(
                            file -> NAME.matcher(file.getFileName().toString()).matches())
                    .sorted()
                    .toList();
        } catch (NoSuchFileException nothingYet) {
            return List.of();
        }
    }

    static long firstIdIn(Path file) {
        return Long.parseLong(file.getFileName().toString().replace(".jsonl", ""));
    }

    /** Passes over a line that a crash has cut short, and a file that has just been deleted. */
    static void read(Path file, Consumer<AuditEntry> action) throws IOException {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(Files.newInputStream(file), StandardCharsets.UTF_8))) {
            for (String line; (line = lines.readLine()) != null; ) {
                parse(line).ifPresent(action);
            }
        } catch (NoSuchFileException tooOld) {
            // Its entries are gone.
        }
    }

    private static Optional<AuditEntry> parse(String line) {
        try {
            return line.startsWith("{\"id\":") ? Optional.of(ENTRIES.readValue(line)) : Optional.empty();
        } catch (JsonProcessingException cutShort) {
            return Optional.empty();
        }
    }

    /** Returns once the entries are durable. After a failure none of them is left, unless the disk refuses that too. */
    Mark append(long firstId, Iterator<AuditEntry> entries) throws IOException {
        Mark mark = state.write(folder, () -> findEnd(firstId));
        try {
            return state.write(mark.file, () -> appendAt(mark, entries));
        } catch (IOException e) {
            takeBack(mark);
            throw e;
        }
    }

    private Mark findEnd(long nextId) throws IOException {
        List<Path> files = list();
        if (files.isEmpty()) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            StateFolder.sync(folder.resolve(".."));
        } else if (Files.size(files.getLast()) < mostBytes / FILES || firstIdIn(files.getLast()) == nextId) {
            return new Mark(files.getLast(), Files.size(files.getLast()));
        }
        long total = mostBytes / FILES;
        for (Path file : files.reversed()) {
            total += Files.size(file);
            if (total > mostBytes && !file.equals(files.getLast())) {
                Files.delete(file);
            }
        }
        return new Mark(folder.resolve(String.format(Locale.ROOT, "%018d.jsonl", nextId)), 0);
    }

    private Mark appendAt(Mark mark, Iterator<AuditEntry> entries) throws IOException {
        try (FileChannel channel = FileChannel.open(
                mark.file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE),
                StateFolder.OWNER_ONLY)) {
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
            if (mark.bytes == 0) {
                out.write(HEADER);
                out.write('\n');
            } else if (Channels.newInputStream(channel.position(mark.bytes - 1)).read() != '\n') {
                out.write('\n');
            }
            while (entries.hasNext()) {
                out.write(Documents.bytes(entries.next()));
                out.write('\n');
            }
            out.flush();
            channel.force(false);
        }
        if (mark.bytes == 0) {
            StateFolder.sync(folder);
        }
        return mark;
    }

    /** Removes the entries of a change that was not made. If that fails they stay, as they do after a crash. */
    void takeBack(Mark mark) {
        try (FileChannel channel = FileChannel.open(mark.file, StandardOpenOption.WRITE)) {
            var _ = state.write(mark.file, () -> channel.truncate(mark.bytes));
        } catch (IOException theyStay) {
            // The caller reports the failure that came first.
        }
    }
}
