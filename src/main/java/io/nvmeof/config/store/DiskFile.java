package io.nvmeof.config.store;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps what is known of disks and storage roots in one {@link JournaledFile}. One thread at a time may use it. */
public final class DiskFile {
    private static final int VERSION = 1;
    private static final String SYNC_MARK = "failed-sync-";
    private static final String LOSS_MARK = "loss-";

    /**
     * The file's content.
     *
     * @param self the inode of the file as it was written, by which a copy knows that it is one
     */
    public record Stored(int version, Inode self, List<Place> places, List<DiskRecord> disks, String crc32c) {}

    /** A storage root, or a mount inside one. */
    public record Place(String path, Inode inode, boolean mountPoint) {}

    /** Changes to the records, in their order. */
    public record Amendment(List<Step> steps) {}

    /** Removes the records that have one of the names, or else puts one in the place of those that share a name with it. */
    public record Step(
            @Nullable List<String> forget, @Nullable DiskRecord disk) {}

    private final StateFolder folder;
    private final Function<Path, Inode> inodes;
    private final JournaledFile<Stored, Amendment> file;

    public DiskFile(StateFolder folder, Function<Path, Inode> inodes) {
        this.folder = folder;
        this.inodes = inodes;
        file = new JournaledFile<>(folder, StateFolder.DISKS, VERSION, Stored.class, Amendment.class);
    }

    /** Returns nothing if none was ever saved. Refuses a file that is damaged or newer. */
    public Optional<Amended<Stored, Amendment>> load() {
        String remedy = "restore it from a backup, or check that each backend is at its path and delete it";
        return file.read(remedy);
    }

    public boolean isCopy(Stored stored) {
        return stored.self().contradicts(inodes.apply(folder.file(StateFolder.DISKS)));
    }

    /** Notes a disk's fault in the name of an empty file, for which even a full file system has room, until the next save. */
    public void markFaults(DiskRecord disk) {
        String kind = disk.faults().loss() == null ? SYNC_MARK : LOSS_MARK;
        try {
            Files.write(folder.file(kind + disk.names().getFirst()), new byte[0]);
            StateFolder.sync(folder.path());
        } catch (IOException reportedBySave) {
            // Nothing at all can be written there.
        }
    }

    /** By one name of each disk. */
    public Map<String, DiskRecord.Faults> markedFaults() {
        Map<String, DiskRecord.Faults> faults = new HashMap<>();
        marked(SYNC_MARK).forEach(name -> faults.put(name, new DiskRecord.Faults(true, null)));
        marked(LOSS_MARK)
                .forEach(name -> faults.put(
                        name,
                        new DiskRecord.Faults(faults.containsKey(name), "the backend lost data while it was open")));
        return faults;
    }

    private List<String> marked(String kind) {
        return Stream.of(requireNonNullElse(folder.path().toFile().list(), new String[0]))
                .filter(name -> name.startsWith(kind) && name.matches(kind + "[-@0-9a-f]{16,40}"))
                .map(name -> name.substring(kind.length()))
                .toList();
    }

    /** Returns once the content is durable. */
    public void save(List<Place> places, Collection<DiskRecord> disks) throws IOException {
        file.replace(staging -> new SealedJson(VERSION)
                .field("self", inodes.apply(staging))
                .field("places", places)
                .list("disks", disks.stream().map(Documents::bytes).toList()));
        deleteMarks();
    }

    /** Returns once the steps are durable. Returns false, having written nothing, if all must be saved instead. */
    public boolean amend(List<Step> steps) throws IOException {
        boolean amended = file.amend(new Amendment(steps));
        if (amended) {
            deleteMarks();
        }
        return amended;
    }

    private void deleteMarks() throws IOException {
        for (String kind : List.of(SYNC_MARK, LOSS_MARK)) {
            for (String name : marked(kind)) {
                Files.deleteIfExists(folder.file(kind + name));
            }
        }
    }
}
