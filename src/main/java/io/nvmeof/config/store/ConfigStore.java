package io.nvmeof.config.store;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.Memo;
import io.nvmeof.config.PortIds;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.format.Documents;
import java.io.IOException;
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

    /** The file's content. */
    public record Stored(
            int version,
            List<ListenerConfig> listeners,
            List<ReferralConfig> referrals,
            List<SubsystemConfig> subsystems,
            @Nullable List<Memo> memos,
            String crc32c) {}

    private final StateFolder folder;

    /** The JSON of each large part as last saved, so that a small change to a large configuration encodes little. */
    private IdentityHashMap<Object, byte[]> encoded = new IdentityHashMap<>();

    public ConfigStore(StateFolder folder) {
        this.folder = folder;
    }

    /** Returns the stored configuration, or nothing if none was ever saved. Refuses one that is damaged or newer. */
    public Optional<Configuration> load() {
        String remedy = "restore it from a backup, or move it away to start empty";
        return SealedJson.read(folder.file(StateFolder.CONFIG), VERSION, Stored.class, remedy)
                .map(ConfigStore::configurationOf);
    }

    private static Configuration configurationOf(Stored stored) {
        Configuration config = new Configuration(
                index(stored.listeners(), ListenerConfig::name),
                index(stored.referrals(), ReferralConfig::name),
                index(stored.subsystems(), SubsystemConfig::nqn),
                Objects.requireNonNullElse(stored.memos(), List.of()));
        return stored.version() == 1 ? PortIds.ofVersion1(config) : config;
    }

    private static <T> SortedMap<String, T> index(List<T> objects, Function<T, String> name) {
        SortedMap<String, T> index = new TreeMap<>();
        objects.forEach(object -> index.put(name.apply(object), object));
        return index;
    }

    /** Returns once {@code config} is durable. After a failure the file may hold either configuration. */
    public void save(Configuration config) throws IOException {
        IdentityHashMap<Object, byte[]> last = encoded;
        encoded = new IdentityHashMap<>(last.size());
        Function<Object, byte[]> encode =
                part -> encoded.computeIfAbsent(part, _ -> last.computeIfAbsent(part, Documents::bytes));
        SealedJson json = new SealedJson(VERSION)
                .field("listeners", List.copyOf(config.listeners().values()))
                .field("referrals", List.copyOf(config.referrals().values()))
                .encodedField("memos", encode.apply(config.memos()))
                .list(
                        "subsystems",
                        config.subsystems().values().stream().map(encode).toList());
        folder.replace(folder.file(StateFolder.CONFIG), json.sealed());
    }
}
