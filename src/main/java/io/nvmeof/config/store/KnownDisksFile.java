package io.nvmeof.config.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Keeps which disk each host takes a namespace id to be, in one {@link JournaledFile}. One thread at a time may use it. */
public final class KnownDisksFile {
    private static final int VERSION = 1;

    /** Two tables of digests, each with its keys and values in turn. */
    public record Stored(int version, List<Long> ids, List<Long> hosts, String crc32c) {}

    /** Entries that are new or have a new value, in the same form. */
    public record Amendment(List<Long> ids, List<Long> hosts) {}

    private final Path path;
    private final JournaledFile<Stored, Amendment> file;

    public KnownDisksFile(StateFolder state) {
        path = state.file(StateFolder.KNOWN_DISKS);
        file = new JournaledFile<>(state, StateFolder.KNOWN_DISKS, VERSION, Stored.class, Amendment.class);
    }

    public Path path() {
        return path;
    }

    /** Returns nothing if there is no file. Refuses one that is damaged or newer. Of two entries for a key, the later holds. */
    public Optional<Stored> load() {
        String remedy =
                "delete it, after you have disconnected any host that has been away since one of its disks was replaced";
        return file.read(remedy).map(content -> {
            Stored document = content.document();
            List<Long> ids = new ArrayList<>(document.ids());
            List<Long> hosts = new ArrayList<>(document.hosts());
            for (Amendment amendment : content.amendments()) {
                ids.addAll(amendment.ids());
                hosts.addAll(amendment.hosts());
            }
            return new Stored(document.version(), ids, hosts, document.crc32c());
        });
    }

    /** Returns once the tables are durable. */
    public void save(List<Long> ids, List<Long> hosts) throws IOException {
        file.replace(_ -> new SealedJson(VERSION).field("ids", ids).field("hosts", hosts));
    }

    /** Returns once the entries are durable. Returns false, having written nothing, if the tables must be saved instead. */
    public boolean amend(List<Long> ids, List<Long> hosts) throws IOException {
        return file.amend(new Amendment(ids, hosts));
    }
}
