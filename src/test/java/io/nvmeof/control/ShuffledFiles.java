package io.nvmeof.control;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** A storage root in the hands of a careless operator, and an audit of what the target does to it. */
final class ShuffledFiles implements AutoCloseable {
    static final int BYTES = 64 << 10;

    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f");

    private final Path root;
    private final Path hidden;
    private final Random random;
    private final Set<Object> madeByTarget = new HashSet<>();

    /** Every file stays open, so that no inode number is used twice. */
    private final Map<Object, FileChannel> pinned = new HashMap<>();

    private Map<Object, Long> sizes = Map.of();

    ShuffledFiles(Path root, Random random) throws IOException {
        this.root = Files.createDirectory(root);
        this.random = random;
        hidden = root.resolveSibling("hidden");
    }

    Path anyPath() {
        return root.resolve(NAMES.get(random.nextInt(NAMES.size())));
    }

    /** Returns what it did. */
    String shuffle() throws IOException {
        String done = Files.exists(hidden) ? bringRootBack() : slip(anyPath(), anyPath());
        sizes = list();
        return done;
    }

    private String slip(Path from, Path to) throws IOException {
        Path spare = root.resolve("spare");
        int choice = random.nextInt(9);
        if (choice == 0) {
            Files.move(root, hidden);
            return random.nextBoolean() ? "lose the root" : "leave a mount point at " + Files.createDirectory(root);
        } else if (choice == 1 || !Files.exists(from)) {
            byte[] content = new byte[BYTES];
            random.nextBytes(content);
            Files.move(Files.write(spare, content), to, REPLACE_EXISTING);
            return "put a stranger at " + to;
        } else if (choice <= 3) {
            Files.move(
                    choice == 2 ? Files.copy(from, spare) : Files.copy(from, spare, COPY_ATTRIBUTES),
                    to,
                    REPLACE_EXISTING);
            return "copy " + from + " to " + to + (choice == 2 ? "" : " with attributes");
        } else if (choice == 4 || from.equals(to) || !Files.exists(to)) {
            Files.move(from, to, REPLACE_EXISTING);
            return "rename " + from + " to " + to;
        }
        Files.move(from, spare);
        Files.move(to, from);
        Files.move(spare, to);
        return "swap " + from + " and " + to;
    }

    private String bringRootBack() throws IOException {
        Files.deleteIfExists(root);
        Files.move(hidden, root);
        return "bring the root back";
    }

    /** Checks what the target has done since the last call. */
    void audit(boolean purged) throws IOException {
        Map<Object, Long> now = list();
        sizes.forEach((file, bytes) -> {
            if (now.containsKey(file)) {
                assertThat(now.get(file)).as("the size of a file").isGreaterThanOrEqualTo(bytes);
            } else {
                assertThat(purged).as("a file is deleted by a purge only").isTrue();
                assertThat(madeByTarget)
                        .as("the files that the target may delete")
                        .contains(file);
            }
        });
        now.keySet().stream().filter(file -> !sizes.containsKey(file)).forEach(madeByTarget::add);
        sizes = now;
        if (Files.exists(hidden) && Files.exists(root)) {
            assertThat(root).as("a bare mount point").isEmptyDirectory();
        }
    }

    private Map<Object, Long> list() throws IOException {
        Map<Object, Long> found = new HashMap<>();
        for (String name : NAMES) {
            Path path = (Files.exists(hidden) ? hidden : root).resolve(name);
            Optional<Object> file = fileAt(path);
            if (file.isPresent()) {
                found.put(file.get(), Files.size(path));
                if (!pinned.containsKey(file.get())) {
                    pinned.put(file.get(), FileChannel.open(path));
                }
            }
        }
        return found;
    }

    static Optional<Object> fileAt(Path path) throws IOException {
        return Files.exists(path)
                ? Optional.of(
                        Files.readAttributes(path, BasicFileAttributes.class).fileKey())
                : Optional.empty();
    }

    @Override
    public void close() throws IOException {
        for (FileChannel channel : pinned.values()) {
            channel.close();
        }
    }
}
