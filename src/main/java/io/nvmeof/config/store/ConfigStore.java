package io.nvmeof.config.store;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.Memo;
import io.nvmeof.config.Policies;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.PortIds;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.Subsystems;
import io.nvmeof.config.TokenConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/** Keeps the configuration, keys included, in one {@link JournaledFile}. One thread at a time may use it. */
public final class ConfigStore {
    /** Versions 3, 5 and 7 are the journaled forms of 2, 4 and 6. */
    private static final int VERSION = 6;

    /** The file's content. */
    public record Stored(
            int version,
            List<ListenerConfig> listeners,
            List<ReferralConfig> referrals,
            @Nullable List<PoolConfig> pools,
            @Nullable List<VolumeConfig> volumes,
            List<SubsystemConfig> subsystems,
            @Nullable List<HostProfile> hosts,
            @Nullable List<TokenConfig> tokens,
            @Nullable Long drainedEpochSecond,
            @Nullable List<Memo> memos,
            String crc32c) {}

    /** A change of subsystems, volumes and hosts alone. */
    public record Amendment(
            List<String> removed,
            List<SubsystemConfig> subsystems,
            @Nullable List<String> removedVolumes,
            @Nullable List<VolumeConfig> volumes,
            @Nullable List<String> removedHosts,
            @Nullable List<HostProfile> hosts) {}

    private final JournaledFile<Stored, Amendment> file;

    /** What the file is known to hold. */
    private @Nullable Configuration saved;

    /** The JSON of each large part as last saved, so that a small change to a large configuration encodes little. */
    private IdentityHashMap<Object, byte[]> encoded = new IdentityHashMap<>();

    public ConfigStore(StateFolder folder) {
        file = new JournaledFile<>(folder, StateFolder.CONFIG, VERSION, Stored.class, Amendment.class);
    }

    /** Returns the stored configuration, or nothing if none was ever saved. Refuses one that is damaged or newer. */
    public Optional<Configuration> load() {
        String remedy = "restore it from a backup, or move it away to start empty";
        return file.read(remedy).map(ConfigStore::configurationOf);
    }

    private static Configuration configurationOf(Amended<Stored, Amendment> content) {
        Stored stored = content.document();
        Map<String, SubsystemConfig> subsystems = index(stored.subsystems(), SubsystemConfig::nqn);
        Map<String, VolumeConfig> volumes = index(orNone(stored.volumes()), VolumeConfig::name);
        Map<String, HostProfile> hosts = index(orNone(stored.hosts()), HostProfile::hostNqn);
        for (Amendment amendment : content.amendments()) {
            orNone(amendment.removedHosts()).forEach(hosts::remove);
            hosts.putAll(index(orNone(amendment.hosts()), HostProfile::hostNqn));
            orNone(amendment.removedVolumes()).forEach(volumes::remove);
            volumes.putAll(index(orNone(amendment.volumes()), VolumeConfig::name));
            amendment.removed().forEach(subsystems::remove);
            subsystems.putAll(index(amendment.subsystems(), SubsystemConfig::nqn));
        }
        Configuration config = new Configuration(
                index(stored.listeners(), ListenerConfig::name),
                index(stored.referrals(), ReferralConfig::name),
                new Pools(TreePMap.from(index(orNone(stored.pools()), PoolConfig::name)), TreePMap.from(volumes)),
                Subsystems.NONE.changed(List.of(), subsystems.values()),
                new Policies(
                        TreePMap.from(hosts),
                        TreePMap.from(index(orNone(stored.tokens()), TokenConfig::name)),
                        stored.drainedEpochSecond()),
                orNone(stored.memos()));
        return stored.version() == 1 ? PortIds.ofVersion1(config) : config;
    }

    /** For what an earlier version lacks. */
    private static <T> List<T> orNone(@Nullable List<T> objects) {
        return objects == null ? List.of() : objects;
    }

    private static <T> SortedMap<String, T> index(List<T> objects, Function<T, String> name) {
        SortedMap<String, T> index = new TreeMap<>();
        objects.forEach(object -> index.put(name.apply(object), object));
        return index;
    }

    /** Returns once {@code config} is durable. After a failure the file may hold either configuration. */
    public void save(Configuration config) throws IOException {
        Configuration before = saved;
        saved = null;
        if (before == null || !amend(before, config)) {
            replace(config);
        }
        saved = config;
    }

    private boolean amend(Configuration before, Configuration after) throws IOException {
        Map<String, SubsystemConfig> old = before.subsystems().notIn(after.subsystems());
        Map<String, SubsystemConfig> next = after.subsystems().notIn(before.subsystems());
        List<String> removed =
                old.keySet().stream().filter(nqn -> !next.containsKey(nqn)).toList();
        Set<String> volumes = after.pools().volumesUnlike(before.pools());
        Map<String, VolumeConfig> kept = after.pools().volumes();
        List<String> hosts = after.policies().hostsUnlike(before.policies());
        Map<String, HostProfile> profiles = after.policies().hosts();
        return before.pools().byName().equals(after.pools().byName())
                && before.listeners().equals(after.listeners())
                && before.referrals().equals(after.referrals())
                && before.memos().equals(after.memos())
                && before.policies().tokens().equals(after.policies().tokens())
                && before.policies().isDrained() == after.policies().isDrained()
                && hosts.stream().allMatch(nqn -> keepsKeys(accessOf(before, nqn), accessOf(after, nqn)))
                && old.values().stream()
                        .allMatch(subsystem -> subsystem.hosts().values().stream()
                                .allMatch(host -> keepsKeys(host, after.host(subsystem.nqn(), host.hostNqn()))))
                && file.amend(new Amendment(
                        removed,
                        List.copyOf(next.values()),
                        volumes.stream().filter(name -> !kept.containsKey(name)).toList(),
                        volumes.stream()
                                .flatMap(name -> Stream.ofNullable(kept.get(name)))
                                .toList(),
                        hosts.stream().filter(nqn -> !profiles.containsKey(nqn)).toList(),
                        hosts.stream()
                                .flatMap(nqn -> Stream.ofNullable(profiles.get(nqn)))
                                .toList()));
    }

    private static @Nullable HostConfig accessOf(Configuration config, String hostNqn) {
        HostProfile host = config.policies().hosts().get(hostNqn);
        return host == null ? null : host.access();
    }

    /** An amendment would leave a key that has gone in the file, and so in its backups. */
    private static boolean keepsKeys(@Nullable HostConfig old, @Nullable HostConfig next) {
        return old == null
                || old.keys().equals(HostKeys.NONE)
                || (next != null && next.keys().equals(old.keys()));
    }

    private void replace(Configuration config) throws IOException {
        IdentityHashMap<Object, byte[]> last = encoded;
        encoded = new IdentityHashMap<>(last.size());
        Function<Object, byte[]> encode =
                part -> encoded.computeIfAbsent(part, _ -> last.computeIfAbsent(part, Documents::bytes));
        SealedJson json = document(config, encode);
        file.replace(_ -> json);
    }

    private static SealedJson document(Configuration config, Function<Object, byte[]> encode) {
        return new SealedJson(VERSION)
                .field("listeners", List.copyOf(config.listeners().values()))
                .field("referrals", List.copyOf(config.referrals().values()))
                .field("pools", List.copyOf(config.pools().byName().values()))
                .list(
                        "volumes",
                        config.pools().volumes().values().stream().map(encode).toList())
                .list(
                        "hosts",
                        config.policies().hosts().values().stream().map(encode).toList())
                .field("tokens", List.copyOf(config.policies().tokens().values()))
                .encodedField(
                        "drainedEpochSecond",
                        String.valueOf(config.policies().drainedEpochSecond()).getBytes(StandardCharsets.US_ASCII))
                .encodedField("memos", encode.apply(config.memos()))
                .list(
                        "subsystems",
                        config.subsystems().values().stream().map(encode).toList());
    }

    /** The configuration as it would be stored, keys included. */
    static List<byte[]> encode(Configuration config) {
        return document(config, Documents::bytes).sealed();
    }

    /** Returns nothing for what {@link #encode} did not write, in this release or an earlier one. */
    static Optional<Configuration> decode(byte[] bytes) throws IOException {
        return SealedJson.unseal(bytes, Stored.class)
                .filter(stored -> stored.version() <= VERSION)
                .map(stored -> configurationOf(new Amended<>(stored, List.of())));
    }
}
