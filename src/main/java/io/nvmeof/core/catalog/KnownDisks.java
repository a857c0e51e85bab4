package io.nvmeof.core.catalog;

import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.Naming;
import io.nvmeof.nvme.TransportType;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Which disk each host takes a namespace id to be, on each of its paths. A path has the first disk that the id named
 * until it is recorded to have learnt of another, so an id that is used once costs one entry, however many hosts use it.
 * Names are kept as 64-bit digests. Any thread; it locks, but only to connect and to follow a change.
 */
public final class KnownDisks {
    /** Of each of the two tables. Past it, the entry that was used longest ago goes. */
    public static final int MAX_ENTRIES = 100_000;

    /** Each table as keys and values in turn, the entry that was used longest ago first. */
    public record Snapshot(List<Long> ids, List<Long> hosts) {}

    /** A host in one subsystem, and the way by which it comes. Unlike a controller id, both outlive a reconnect. */
    public record Path(long host, long way) {
        public static Path of(String subsystemNqn, String hostNqn, UUID hostId, Route route) {
            long host = Naming.digest(subsystemNqn, hostNqn, hostId);
            long way = Naming.digest(
                    host,
                    hex(route.remote().getAddress()),
                    hex(route.local().getAddress()),
                    route.local().getPort());
            // Both transports can share an address and a port, and the stored digests of RDMA name no transport.
            return new Path(
                    host, route.transport() == TransportType.RDMA ? way : Naming.digest(way, route.transport()));
        }

        private static String hex(InetAddress address) {
            return HexFormat.of().formatHex(address.getAddress());
        }
    }

    private static final long PRESENT = 1;
    private static final int MOST_NEWS = 4096;

    /** The first disk of each id; and under the id's complement, a mark if hosts that were never met may have it. */
    private final Map<Long, Long> ids = newTable();

    /** A mark for each host and way that was met; and under one of them XOR an id, the disk that it last learnt of. */
    private final Map<Long, Long> hosts = newTable();

    /** What has been put since {@link #takeNews}; null once that is much, or an entry has gone. */
    private @Nullable Snapshot news;

    private Runnable onChange = () -> {};

    /** Takes on what an earlier process knew. {@code listener} then hears of each change, and must not block. */
    public synchronized void restore(Snapshot stored, Runnable listener) {
        fill(ids, stored.ids());
        fill(hosts, stored.hosts());
        onChange = listener;
    }

    public synchronized Snapshot snapshot() {
        return new Snapshot(flatten(ids), flatten(hosts));
    }

    /** The entries that have changed since the last call, or nothing if only a {@link #snapshot} can tell what has. */
    public synchronized Optional<Snapshot> takeNews() {
        Optional<Snapshot> taken = Optional.ofNullable(news);
        news = new Snapshot(new ArrayList<>(), new ArrayList<>());
        return taken;
    }

    /** For a start with disks but no record of who has met them. */
    public synchronized void assumeAnyHostHasThem() {
        List.copyOf(ids.keySet()).forEach(id -> put(ids, ~id, PRESENT));
    }

    public synchronized void served(Naming naming) {
        if (ids.get(naming.id()) == null) {
            put(ids, naming.id(), naming.disk());
        }
    }

    /**
     * A host is let in. One that was never here has no old disk of ours, though it may have the present ones from another
     * target. A new way of a known host may be an old one whose address has changed.
     */
    public synchronized void meet(Path path, Namespaces namespaces) {
        boolean newHost = put(hosts, path.host(), PRESENT);
        if (!put(hosts, path.way(), PRESENT)) {
            return;
        }
        for (Namespace namespace : namespaces.all()) {
            Naming now = namespace.naming();
            long first = ids.getOrDefault(now.id(), now.disk());
            long held = newHost ? now.disk() : hosts.getOrDefault(path.host() ^ now.id(), first);
            if (held != first && ids.get(~now.id()) == null) {
                learnt(path, new Naming(now.id(), held));
            }
        }
    }

    /** Whether the host may take the id for another disk than the one that it names. */
    public synchronized boolean mayMistake(Path path, Naming now) {
        return hosts.getOrDefault(path.way() ^ now.id(), ids.getOrDefault(now.id(), now.disk())) != now.disk();
    }

    public synchronized void learnt(Path path, Naming naming) {
        put(hosts, path.way() ^ naming.id(), naming.disk());
        put(hosts, path.host() ^ naming.id(), naming.disk());
    }

    /** Returns whether that was news. */
    @SuppressWarnings("ReferenceEquality")
    private boolean put(Map<Long, Long> table, long key, long value) {
        Long before = table.put(key, value);
        if (before != null && before == value) {
            return false;
        }
        if (table.size() > MAX_ENTRIES) {
            table.remove(table.keySet().iterator().next());
            news = null;
        }
        if (news != null) {
            List<Long> pairs = table == ids ? news.ids() : news.hosts();
            Collections.addAll(pairs, key, value);
            news = pairs.size() > MOST_NEWS ? null : news;
        }
        onChange.run();
        return true;
    }

    private static Map<Long, Long> newTable() {
        return new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
    }

    private static void fill(Map<Long, Long> table, List<Long> pairs) {
        for (int i = 0; i + 1 < pairs.size(); i += 2) {
            table.put(pairs.get(i), pairs.get(i + 1));
        }
    }

    private static List<Long> flatten(Map<Long, Long> table) {
        List<Long> pairs = new ArrayList<>(2 * table.size());
        table.forEach((key, value) -> {
            pairs.add(key);
            pairs.add(value);
        });
        return pairs;
    }
}
