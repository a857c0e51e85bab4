package io.nvmeof.app;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import com.sun.management.OperatingSystemMXBean;
import io.nvmeof.api.gate.DataAccess;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.format.Sizes;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.transport.QueueLimits;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The {@code NVMEOF_*} settings, checked, with their defaults filled in.
 *
 * @param memoryBackendBytes how much all memory backends together may hold
 */
public record Settings(
        Path stateDir,
        List<Path> storageRoots,
        Optional<String> apiToken,
        Optional<Path> apiTokenFile,
        List<String> configFiles,
        ReactorSettings reactors,
        QueueLimits queues,
        long memoryBackendBytes,
        DataAccess dataAccess) {

    private static final long MIB = 1 << 20;

    private static final int MAX_DEFAULT_REACTORS = 8;
    private static final int MAX_CPU = 1023;

    /** A queue locks a little over half of this. */
    private static final long MEMORY_PER_QUEUE = MIB;

    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) ?(ns|us|µs|ms|s)");

    /** What this process may use: the container's limits if it has any, or else the machine's size. */
    record Resources(int processors, long memoryBytes) {
        static Resources detect() {
            OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
            return new Resources(Runtime.getRuntime().availableProcessors(), system.getTotalMemorySize());
        }
    }

    /**
     * Reads the settings, given each one's text by the name of its environment variable. A {@code ConfigMapping} would
     * not name the variable in a refusal, and would take a token with a <code>${</code> in it for an expression.
     */
    static Settings read(Function<String, Optional<String>> lookUp, Resources resources) {
        Source source = new Source(lookUp);
        Path stateDir = Path.of(source.text("NVMEOF_STATE_DIR").orElse("/var/lib/nvmeof-target"))
                .toAbsolutePath();
        List<Path> roots = source.list("NVMEOF_STORAGE_ROOTS").stream()
                .map(root -> Path.of(root).toAbsolutePath().normalize())
                .distinct()
                .toList();
        return new Settings(
                stateDir,
                roots.isEmpty() ? List.of(defaultRoot(stateDir)) : roots,
                source.text("NVMEOF_API_TOKEN"),
                source.text("NVMEOF_API_TOKEN_FILE").map(file -> Path.of(file).toAbsolutePath()),
                source.list("NVMEOF_CONFIG_FILE"),
                reactors(source, resources),
                queues(source, resources),
                source.size("NVMEOF_MEMORY_BACKEND_LIMIT", resources.memoryBytes() / 2),
                new DataAccess(
                        source.text("NVMEOF_API_VOLUME_DATA")
                                .map(text -> Fields.flag("NVMEOF_API_VOLUME_DATA", text))
                                .orElse(true),
                        source.text("NVMEOF_BACKUP_KEY_FILE")
                                .map(file -> Path.of(file).toAbsolutePath())));
    }

    private static ReactorSettings reactors(Source source, Resources resources) {
        long memory = resources.memoryBytes();
        List<Integer> cpus = cpus(source.list("NVMEOF_REACTOR_CPUS"));
        // Half of the processors, since the kernel's storage and network work needs the rest.
        long wanted = Math.min(resources.processors() / 2, memory / 4 / BufferPool.AMPLE_SHARED_BYTES);
        int fallback = cpus.isEmpty() ? Math.clamp(wanted, 1, MAX_DEFAULT_REACTORS) : cpus.size();
        int count = source.count("NVMEOF_REACTORS", fallback, 1, ReactorSettings.MAX_COUNT);
        if (!cpus.isEmpty() && cpus.size() != count) {
            throw invalid("NVMEOF_REACTOR_CPUS", "lists " + cpus.size() + " CPUs for " + count + " reactors");
        }
        long least = count * BufferPool.MIN_SHARED_BYTES;
        long pool = source.size(
                "NVMEOF_BUFFER_POOL_SIZE", Math.clamp(memory / 4, least, count * BufferPool.AMPLE_SHARED_BYTES));
        if (pool < least || pool > Math.max(least, memory)) {
            throw invalid(
                    "NVMEOF_BUFFER_POOL_SIZE",
                    "must be at least %d MiB for %d reactors, and fit in the %d MiB of memory that this process may use"
                            .formatted(least / MIB, count, memory / MIB));
        }
        Optional<Duration> poll = source.text("NVMEOF_BUSY_POLL").map(Settings::busyPoll);
        return new ReactorSettings(count, pool, poll.orElse(ReactorSettings.DEFAULT_BUSY_POLL), cpus);
    }

    private static QueueLimits queues(Source source, Resources resources) {
        int affordable = Math.clamp(resources.memoryBytes() / MEMORY_PER_QUEUE, 2, QueueLimits.DEFAULT.maxQueues());
        int total = source.count("NVMEOF_MAX_QUEUES", affordable, 2, QueueLimits.MOST_QUEUES);
        int share = QueueLimits.defaultPerHost(total);
        return new QueueLimits(total, source.count("NVMEOF_MAX_QUEUES_PER_HOST", share, 2, QueueLimits.MOST_QUEUES));
    }

    static Path defaultRoot(Path stateDir) {
        return stateDir.resolve(StateFolder.VOLUMES).normalize();
    }

    private static List<Integer> cpus(List<String> ranges) {
        String name = "NVMEOF_REACTOR_CPUS";
        Set<Integer> cpus = new LinkedHashSet<>();
        for (String range : ranges) {
            String[] ends = range.split("-", 2);
            int first = Fields.integer(name, ends[0]);
            int last = Fields.integer(name, ends[ends.length - 1]);
            if (last < first || last > MAX_CPU) {
                throw invalid(name, quote(range) + " is not a CPU up to " + MAX_CPU + " or a range such as 2-5");
            }
            IntStream.rangeClosed(first, last).forEach(cpus::add);
        }
        return List.copyOf(cpus);
    }

    private static Duration busyPoll(String text) {
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Matcher duration = DURATION.matcher(text.toLowerCase(Locale.ROOT));
        if (!duration.matches()) {
            throw invalid("NVMEOF_BUSY_POLL", quote(text) + " must be 0, or a time with its unit, such as 50us or 2ms");
        }
        ChronoUnit unit = switch (duration.group(2)) {
            case "ns" -> ChronoUnit.NANOS;
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            default -> ChronoUnit.MICROS;
        };
        return Duration.of(Long.parseLong(duration.group(1)), unit);
    }

    /** Leaves out the token. */
    @Override
    public String toString() {
        return "state in %s, storage under %s, %d reactors, %d MiB of buffers"
                .formatted(stateDir, storageRoots, reactors.count(), reactors.poolBytes() / MIB);
    }

    private record Source(Function<String, Optional<String>> lookUp) {
        Optional<String> text(String name) {
            return lookUp.apply(name).map(Fields::trim).filter(text -> !text.isEmpty());
        }

        List<String> list(String name) {
            return Stream.of(text(name).orElse("").split(","))
                    .map(Fields::trim)
                    .filter(item -> !item.isEmpty())
                    .toList();
        }

        int count(String name, int fallback, int min, int max) {
            return Fields.inRange(
                    name, text(name).map(text -> Fields.integer(name, text)).orElse(fallback), min, max);
        }

        long size(String name, long fallback) {
            return text(name).map(text -> Sizes.bytes(name, text)).orElse(fallback);
        }
    }
}
