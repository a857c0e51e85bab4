package io.nvmeof.config.store;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.Memo;
import io.nvmeof.config.PortIds;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the configuration, keys included, in one {@link SealedJson} file. One thread at a time may use it. */
public final class ConfigStore {
    private static final int VERSION = 2;
    private static final byte[] SEPARATOR = SealedJson.ascii(",\n");

    /** The file's content. */
    public record Stored(
            int version,
            List<ListenerConfig> listeners,
            List<ReferralConfig> referrals,
            List<SubsystemConfig> subsystems,
            @Nullable List<Memo> memos,
            String crc32c) {}

    private final StateFolder folder;

    /** The JSON of each subsystem as last saved, so that a small change to a large configuration encodes little. */
    private IdentityHashMap<SubsystemConfig, byte[]> encoded = new IdentityHashMap<>();

    private List<Memo> lastMemos = List.of();
    private byte[] encodedMemos = Documents.bytes(lastMemos);

    public ConfigStore(StateFolder folder) {
        this.folder = folder;
    }

    /** Returns the stored configuration, or nothing if none was ever saved. Refuses one that is damaged or newer. */
    public Optional<Configuration> load() {
        if (Files.notExists(folder.configFile(), LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        Stored stored = SealedJson.read(
                folder.configFile(), VERSION, Stored.class, "restore it from a backup, or move it away to start empty");
        Configuration config = new Configuration(
                index(stored.listeners(), ListenerConfig::name),
                index(stored.referrals(), ReferralConfig::name),
                index(stored.subsystems(), SubsystemConfig::nqn),
                Objects.requireNonNullElse(stored.memos(), List.of()));
        return Optional.of(stored.version() == 1 ? PortIds.ofVersion1(config) : config);
    }

    private static <T> SortedMap<String, T> index(List<T> objects, Function<T, String> name) {
        SortedMap<String, T> index = new TreeMap<>();
        objects.forEach(object -> index.put(name.apply(object), object));
        return index;
    }

    /** Returns once {@code config} is durable. After a failure the file may hold either configuration. */
    public void save(Configuration config) throws IOException {
        IdentityHashMap<SubsystemConfig, byte[]> parts =
                new IdentityHashMap<>(config.subsystems().size());
        List<byte[]> fields = new ArrayList<>(List.of(
                SealedJson.ascii("\"listeners\":"),
                Documents.bytes(List.copyOf(config.listeners().values())),
                SealedJson.ascii(",\n\"referrals\":"),
                Documents.bytes(List.copyOf(config.referrals().values())),
                SealedJson.ascii(",\n\"memos\":"),
                encode(config.memos()),
                SealedJson.ascii(",\n\"subsystems\":[\n")));
        for (SubsystemConfig subsystem : config.subsystems().values()) {
            if (!parts.isEmpty()) {
                fields.add(SEPARATOR);
            }
            fields.add(encoded.computeIfAbsent(subsystem, Documents::bytes));
            parts.put(subsystem, fields.getLast());
        }
        fields.add(SealedJson.ascii("],\n"));
        encoded = parts;
        folder.replace(folder.configFile(), SealedJson.seal(VERSION, fields));
    }

    private byte[] encode(List<Memo> memos) {
        if (!memos.equals(lastMemos)) {
            encodedMemos = Documents.bytes(memos);
            lastMemos = memos;
        }
        return encodedMemos;
    }
}
