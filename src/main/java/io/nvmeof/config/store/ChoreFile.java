package io.nvmeof.config.store;

import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Keeps what must still be done in the pools if the process ends now, in one {@link SealedJson} file that exists only while there is any. */
public final class ChoreFile {
    private static final int VERSION = 1;

    public record Stored(int version, List<Chore> chores, String crc32c) {}

    private final StateFolder state;
    private final Path path;

    public ChoreFile(StateFolder state) {
        this.state = state;
        path = state.file(StateFolder.CHORES);
    }

    /** Refuses a file that is damaged or newer. */
    public List<Chore> load() {
        String remedy = "delete it, and then look in each pool for images that no volume has";
        return SealedJson.read(path, VERSION, Stored.class, remedy)
                .map(Stored::chores)
                .orElse(List.of());
    }

    /** Returns once the list is durable. */
    public void save(List<Chore> chores) throws IOException {
        if (!chores.isEmpty()) {
            state.replace(
                    path,
                    new SealedJson(VERSION)
                            .list(
                                    "chores",
                                    chores.stream().map(Documents::bytes).toList())
                            .sealed());
        } else if (Files.deleteIfExists(path)) {
            StateFolder.sync(state.path());
        }
    }
}
