package io.nvmeof.config.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Keeps which disk each host takes a namespace id to be, in one {@link SealedJson} file. One thread at a time may use it. */
public record KnownDisksFile(StateFolder state) {
    private static final int VERSION = 1;

    /** Two tables of digests, each with its keys and values in turn. */
    public record Stored(int version, List<Long> ids, List<Long> hosts, String crc32c) {}

    public Path path() {
        return state.file(StateFolder.KNOWN_DISKS);
    }

    /** Returns nothing if there is no file. Refuses one that is damaged or newer. */
    public Optional<Stored> load() {
        String remedy =
                "delete it, after you have disconnected any host that has been away since one of its disks was replaced";
        return SealedJson.read(path(), VERSION, Stored.class, remedy);
    }

    /** Returns once the tables are durable. */
    public void save(List<Long> ids, List<Long> hosts) throws IOException {
        state.replace(
                path(),
                new SealedJson(VERSION).field("ids", ids).field("hosts", hosts).sealed());
    }
}
