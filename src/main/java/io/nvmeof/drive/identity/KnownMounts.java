package io.nvmeof.drive.identity;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.BackendType;
import io.nvmeof.config.store.DiskFile.Place;
import io.nvmeof.sys.Inodes;
import io.nvmeof.sys.NativeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Knows the storage roots, and the mounts inside them, from the folders that show through when they are not mounted.
 * Every method may hang with the disk.
 */
public record KnownMounts(DiskLedger ledger, List<Path> roots) {
    private static final String REMEDY = "; bring it back, or accept it as it is with POST /storage/adopt";

    /** Remembers a root that is met for the first time. */
    public void meet(Path root) {
        if (ledger.place(root) == null && !lacksItsDisks(root)) {
            look(root).ifPresent(ledger::put);
        }
    }

    /**
     * Remembers the root and the mounts that a file lies in.
     *
     * @param vouched whether it is a file that was known before, which shows that they are the right ones
     */
    public void meetAround(Path path, FileOrDevice found, boolean vouched) {
        Stream.of(path, found.real())
                .filter(_ -> found.isFile())
                .flatMap(KnownMounts::foldersAbove)
                .distinct()
                .filter(folder -> roots.stream().anyMatch(folder::startsWith))
                .forEach(folder -> look(folder).ifPresent(now -> {
                    boolean known = ledger.place(folder) != null;
                    if (known ? vouched : now.mountPoint() || roots.contains(folder)) {
                        ledger.put(now);
                    }
                }));
    }

    /** Takes a root, and all that is mounted in it, as it is now. */
    public void adopt(Path root) {
        Place now =
                look(root).orElseThrow(() -> conflict("the storage root " + quote(root.toString()) + " is missing"));
        ledger.forgetPlaces(root);
        ledger.put(now);
    }

    /** Takes a disk that has been mounted on an unused root as the root's own, before a file in it makes it used. */
    public void acceptFirstMounts(Path file) {
        foldersAbove(file).forEach(folder -> {
            Place was = ledger.place(folder);
            if (was != null) {
                look(folder).filter(now -> isFirstMount(was, now)).ifPresent(ledger::put);
            }
        });
    }

    /** Refuses to have a file made where the real one may be hidden. */
    public void checkUnchanged(Path file) {
        changeAbove(file).ifPresent(why -> {
            throw conflict("no file is made while " + why);
        });
    }

    public Optional<String> changeAbove(Path file) {
        return foldersAbove(file).flatMap(folder -> change(folder).stream()).findFirst();
    }

    /** How a root or a mount differs from what it was. */
    public Optional<String> change(Path folder) {
        Place was = ledger.place(folder);
        if (was == null) {
            return roots.contains(folder) && lacksItsDisks(folder)
                    ? Optional.of(quote(folder.toString()) + " holds none of the files that it held" + REMEDY)
                    : Optional.empty();
        }
        return look(folder)
                .filter(now -> !isSame(was, now) && !isFirstMount(was, now))
                .map(now -> quote(folder.toString())
                        + (was.mountPoint() && !now.mountPoint() ? " is not mounted" : " is not the folder that it was")
                        + REMEDY);
    }

    /** All that tells of a root that was never met, as after an upgrade or a restore. */
    private boolean lacksItsDisks(Path root) {
        List<Path> files = ledger.all().stream()
                .filter(disk -> disk.type() == BackendType.FILE)
                .map(disk -> Path.of(disk.path()))
                .filter(file -> file.startsWith(root))
                .toList();
        return !files.isEmpty() && files.stream().noneMatch(Files::exists);
    }

    private static boolean isSame(Place was, Place now) {
        boolean numbered = was.inode().number() != 0 && now.inode().number() != 0;
        return !was.inode().contradicts(now.inode()) && (numbered || was.mountPoint() == now.mountPoint());
    }

    /** An operator has mounted a disk on a root that was never used. */
    private boolean isFirstMount(Place was, Place now) {
        return !was.mountPoint()
                && now.mountPoint()
                && ledger.all().stream().noneMatch(disk -> Path.of(disk.path()).startsWith(was.path()));
    }

    private static Stream<Path> foldersAbove(Path file) {
        return Stream.iterate(file.getParent(), Objects::nonNull, Path::getParent);
    }

    private static Optional<Place> look(Path folder) {
        try {
            Inodes.Facts facts = Inodes.of(folder);
            return Optional.of(new Place(folder.toString(), Sighting.inodeOf(facts), facts.mountPoint()));
        } catch (NativeException missing) {
            return Optional.empty();
        }
    }
}
