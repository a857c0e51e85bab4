package io.nvmeof.config.store;

import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Keeps which disk each host takes a namespace id to be, in one {@link SealedJson} file. One thread at a time may use it. */
public final class KnownDisksFile {
    private static final int VERSION = 1;

    /** Two tables of digests, each with its keys and values in turn. */
    public record Stored(int version, List<Long> ids, List<Long> hosts, String crc32c) {}

    private final StateFolder state;

    public KnownDisksFile(StateFolder state) {
        this.state = state;
    }

    public Path path() {
        return state.knownDisksFile();
    }

    /** Returns nothing if there is no file. Refuses one that is damaged or newer. */
    public Optional<Stored> load() {
        if (Files.notExists(path(), LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        return Optional.of(
                SealedJson.read(
                        path(),
                        VERSION,
                        Stored.class,
                        "delete it, after you have disconnected any host that has been away since one of its disks was replaced"));
    }

    /** Returns once the tables are durable. */
    public void save(List<Long> ids, List<Long> hosts) throws IOException {
        state.replace(
                path(),
                SealedJson.seal(
                        VERSION,
                        List.of(
                                SealedJson.ascii("\"ids\":"),
                                Documents.bytes(ids),
                                SealedJson.ascii(",\n\"hosts\":"),
                                Documents.bytes(hosts),
                                SealedJson.ascii(",\n"))));
    }
}
