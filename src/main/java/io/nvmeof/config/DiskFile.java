package io.nvmeof.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Keeps what is known of disks and storage roots in one {@link SealedJson} file. One thread at a time may use it. */
public final class DiskFile {
    private static final int VERSION = 1;

    /**
     * The file's content.
     *
     * @param self the inode of the file as it was written, by which a copy knows that it is one
     */
    public record Stored(int version, Inode self, List<Place> places, List<DiskRecord> disks, String crc32c) {}

    /** A storage root, or a mount inside one. */
    public record Place(String path, Inode inode, boolean mountPoint) {}

    private final StateFolder folder;
    private final Function<Path, Inode> inodes;

    public DiskFile(StateFolder folder, Function<Path, Inode> inodes) {
        this.folder = folder;
        this.inodes = inodes;
    }

    /** Returns nothing if none was ever saved. Refuses a file that is damaged or newer. */
    public Optional<Stored> load() {
        if (Files.notExists(folder.disksFile(), LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        return Optional.of(SealedJson.read(
                folder.disksFile(),
                VERSION,
                Stored.class,
                "restore it from a backup, or check that each backend is at its path and delete it"));
    }

    public boolean isCopy(Stored stored) {
        return stored.self().contradicts(inodes.apply(folder.disksFile()));
    }

    /** Returns once the content is durable. */
    public void save(List<Place> places, Collection<DiskRecord> disks) throws IOException {
        folder.replace(folder.disksFile(), staging -> {
            List<byte[]> fields = new ArrayList<>(List.of(
                    SealedJson.ascii("\"self\":"),
                    Documents.bytes(inodes.apply(staging)),
                    SealedJson.ascii(",\n\"places\":"),
                    Documents.bytes(places),
                    SealedJson.ascii(",\n\"disks\":[")));
            byte[] separator = SealedJson.ascii("\n");
            byte[] comma = SealedJson.ascii(",\n");
            for (DiskRecord disk : disks) {
                fields.add(separator);
                fields.add(Documents.bytes(disk));
                separator = comma;
            }
            fields.add(SealedJson.ascii("],\n"));
            return SealedJson.seal(VERSION, fields);
        });
    }
}
