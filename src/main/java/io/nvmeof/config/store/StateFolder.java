package io.nvmeof.config.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The folder that holds the target's own files, locked against a second process for as long as it is open. */
public final class StateFolder implements Closeable {
    public static final String VOLUMES = "volumes";

    public static final String TOKEN = "api-token";
    public static final String CONFIG = "config.json";
    public static final String AUDIT = "audit";
    static final String DISKS = "disks.json";
    static final String KNOWN_DISKS = "known-disks.json";
    static final String CHORES = "chores.json";
    static final String RESERVATIONS = "reservations";
    private static final String LOCK = "lock";
    private static final String STAGING_SUFFIX = ".new";
    private static final int WRITE_BYTES = 256 << 10;
    public static final FileAttribute<?> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private final Path path;
    private final FileChannel lock;
    /** When each thread that is writing a file began to. */
    private final Map<Thread, Long> writers = new ConcurrentHashMap<>();

    private volatile BiConsumer<Path, IOException> failures = (_, _) -> {};

    private StateFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    public static StateFolder open(Path path) {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(path);
                sync(path.resolve(".."));
            }
            Path real = path.toRealPath();
            FileChannel lock = FileChannel.open(real.resolve(LOCK), Set.of(CREATE, WRITE), OWNER_ONLY);
            if (lock.tryLock() == null) {
                lock.close();
                throw ConfigException.conflict("the state folder " + path
                        + " is locked by another process; stop that one, or set NVMEOF_STATE_DIR");
            }
            return new StateFolder(real, lock);
        } catch (IOException e) {
            throw ConfigException.invalid(
                    "NVMEOF_STATE_DIR", "cannot use the state folder " + path + ": " + IoErrors.reason(e));
        }
    }

    Path path() {
        return path;
    }

    public Path file(String name) {
        return path.resolve(name);
    }

    /** Makes the default storage root. */
    public Path createVolumesFolder() {
        try {
            Path volumes = Files.createDirectory(path.resolve(VOLUMES));
            sync(path);
            return volumes;
        } catch (IOException e) {
            throw ConfigException.invalid(
                    "NVMEOF_STATE_DIR", "cannot make " + path.resolve(VOLUMES) + ": " + IoErrors.reason(e));
        }
    }

    /** Every file and folder that the target may keep here, whether or not it exists now. */
    public List<Path> ownFiles() {
        Stream<String> replaced = Stream.of(CONFIG, KNOWN_DISKS, DISKS, CHORES, TOKEN)
                .flatMap(name -> Stream.of(name, name + STAGING_SUFFIX));
        return Stream.concat(Stream.of(LOCK, RESERVATIONS, AUDIT), replaced)
                .map(this::file)
                .toList();
    }

    /** Replaces a file so that, whenever the power fails, it holds all of the old content or all of the new. */
    public void replace(Path file, List<byte[]> pieces) throws IOException {
        replace(file, _ -> pieces);
    }

    /** @param content is given the new file, which is still empty */
    void replace(Path file, Function<Path, List<byte[]>> content) throws IOException {
        var _ = write(file, () -> stageAndMove(file, content));
    }

    private static Path stageAndMove(Path file, Function<Path, List<byte[]>> content) throws IOException {
        Path staging = Path.of(file + STAGING_SUFFIX);
        try {
            Files.deleteIfExists(staging);
            try (FileChannel channel = FileChannel.open(staging, Set.of(CREATE_NEW, WRITE), OWNER_ONLY)) {
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), WRITE_BYTES);
                for (byte[] piece : content.apply(staging)) {
                    out.write(piece);
                }
                out.flush();
                channel.force(true);
            }
            Files.move(staging, file, StandardCopyOption.ATOMIC_MOVE);
            sync(requireNonNull(file.getParent()));
            return file;
        } catch (IOException e) {
            // What was written of it may be what has filled the disk.
            var _ = staging.toFile().delete();
            throw e;
        }
    }

    /**
     * Overwrites a part of a file, and once that is durable, its header. Returns false, having written nothing, if the
     * file does not reach that far or start with {@code oldHeader}: someone has deleted or replaced it.
     */
    boolean amend(Path file, byte[] oldHeader, long offset, byte[] part, byte[] header) throws IOException {
        return write(file, () -> overwrite(file, oldHeader, offset, part, header));
    }

    private static boolean overwrite(Path file, byte[] oldHeader, long offset, byte[] part, byte[] header)
            throws IOException {
        try (FileChannel channel = FileChannel.open(file, READ, WRITE, LinkOption.NOFOLLOW_LINKS)) {
            if (channel.size() < offset + part.length
                    || !Arrays.equals(Channels.newInputStream(channel).readNBytes(oldHeader.length), oldHeader)) {
                return false;
            }
            Channels.newOutputStream(channel.position(offset)).write(part);
            channel.force(false);
            Channels.newOutputStream(channel.position(0)).write(header);
            channel.force(false);
            return true;
        } catch (FileSystemException cannotOpen) {
            return false;
        }
    }

    /** Work on the folder's files. */
    public interface Write<T> {
        T run() throws IOException;
    }

    /** Runs a write, so that its silence and its failure are noticed too. */
    public <T> T write(Path file, Write<T> write) throws IOException {
        writers.put(Thread.currentThread(), System.nanoTime());
        try {
            return write.run();
        } catch (IOException e) {
            failures.accept(file, e);
            throw e;
        } finally {
            writers.remove(Thread.currentThread());
        }
    }

    /** How long the oldest write has gone unanswered. */
    public Duration silence() {
        long now = System.nanoTime();
        return Duration.ofNanos(
                now - writers.values().stream().min(Long::compare).orElse(now));
    }

    /** Names who is told of each file that cannot be replaced. */
    public void reportFailuresTo(BiConsumer<Path, IOException> listener) {
        failures = listener;
    }

    /** Makes a file's content, or a folder's entries, durable. */
    public static void sync(Path fileOrFolder) throws IOException {
        try (FileChannel channel = FileChannel.open(fileOrFolder, READ)) {
            channel.force(true);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
