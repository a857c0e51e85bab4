package io.nvmeof.control.watch;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.sys.Leases;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.WriteFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Knows which files are still being written. A lease tells for certain. For a file on which the target can get none, it
 * goes by the writes and closes that it has seen. One thread at a time may use it.
 */
final class FileWriters implements AutoCloseable {
    private final List<Path> paths;
    private final Function<Path, Leases.Writers> leases;
    private final Set<WriteFeed.Source> unfinished = new HashSet<>();
    private final Map<Path, Set<WriteFeed.Source>> sources = new HashMap<>();
    private Set<Integer> watches = Set.of();
    private @Nullable WriteFeed feed;
    private boolean written;

    FileWriters(List<Path> paths, Function<Path, Leases.Writers> leases) {
        this.paths = paths;
        this.leases = leases;
    }

    /** The first file that a process has yet to close. */
    Optional<Path> findUnfinished() {
        follow();
        return paths.stream().filter(this::isUnfinished).findFirst();
    }

    /** Whether a write to one of the files has been seen since the last call. */
    boolean sawWrite() {
        boolean seen = written;
        written = false;
        return seen;
    }

    private boolean isUnfinished(Path path) {
        return Files.isRegularFile(path)
                && switch (leases.apply(real(path))) {
                    case NONE -> false;
                    case SOME -> true;
                    case UNKNOWN ->
                        sources.getOrDefault(path, Set.of()).stream().anyMatch(unfinished::contains);
                };
    }

    /** Catches up, and watches what the paths lead to now. */
    void follow() {
        if (paths.isEmpty()) {
            return;
        }
        if (feed == null) {
            try {
                feed = new WriteFeed();
            } catch (NativeException noneLeft) {
                return;
            }
        }
        WriteFeed open = feed;
        for (Path path : paths) {
            Path real = real(path);
            Set<WriteFeed.Source> own = new HashSet<>();
            // The folder shows the first write to a new file, and the file shows writes through another mount or name.
            watch(open, requireNonNullElse(real.getParent(), real), String.valueOf(real.getFileName()), own);
            watch(open, real, "", own);
            sources.put(path, own);
        }
        Set<WriteFeed.Source> wanted =
                sources.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        open.drain(
                source -> {
                    unfinished.add(source);
                    written |= wanted.contains(source);
                },
                unfinished::remove);
        unfinished.retainAll(wanted);
        Set<Integer> needed = wanted.stream().map(WriteFeed.Source::watch).collect(Collectors.toSet());
        watches.stream().filter(watch -> !needed.contains(watch)).forEach(open::unwatch);
        watches = needed;
    }

    private static void watch(WriteFeed feed, Path path, String name, Set<WriteFeed.Source> into) {
        try {
            into.add(new WriteFeed.Source(feed.watch(path), name));
        } catch (NativeException missing) {
            // The next call tries again.
        }
    }

    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException missing) {
            return path;
        }
    }

    @Override
    public void close() {
        if (feed != null) {
            feed.close();
        }
    }
}
