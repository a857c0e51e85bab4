package io.nvmeof.volume.identity;

import io.nvmeof.config.BackendType;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.Inode;
import io.nvmeof.storage.Marks;
import io.nvmeof.sys.Inodes;
import io.nvmeof.sys.NativeException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One look at a file or device, and what it says about a disk that is known.
 *
 * @param samplesKept how many of that disk's samples are still there
 */
public record Sighting(
        BackendType type,
        Inode inode,
        long bytes,
        long modifiedMillis,
        @Nullable String deviceId,
        @Nullable Tag tag,
        int samplesKept) {

    static Sighting of(FileOrDevice site, @Nullable DiskRecord known) throws NativeException {
        try (Marks marks = site.marks()) {
            int kept = 0;
            for (Map.Entry<Long, Integer> sample : samplesOf(known).entrySet()) {
                kept += marks.checksumAt(sample.getKey()).equals(OptionalInt.of(sample.getValue())) ? 1 : 0;
            }
            boolean file = site.kind() == FileOrDevice.Kind.FILE;
            return new Sighting(
                    file ? BackendType.FILE : BackendType.DEVICE,
                    file ? inodeOf(marks.inode()) : Inode.UNKNOWN,
                    marks.sizeBytes(),
                    marks.modifiedMillis(),
                    marks.deviceId().orElse(null),
                    file ? Tag.on(marks) : null,
                    kept);
        }
    }

    static Inode inodeOf(Inodes.Facts facts) {
        return new Inode(facts.number(), facts.birthNanos());
    }

    private static Map<Long, Integer> samplesOf(@Nullable DiskRecord known) {
        Evidence.Seal seal = known == null ? null : known.evidence().seal();
        return seal == null ? Map.of() : seal.samples();
    }

    /** The disk that the tag names, unless that is one of {@code names}. */
    @Nullable
    public String foreignTag(List<String> names) {
        return tag == null || names.contains(tag.disk()) ? null : tag.disk();
    }

    /** Whether it is the very file that was last seen as that disk, and no copy. */
    public boolean isFileOf(DiskRecord known) {
        Inode was = known.evidence().inode();
        // With no time of birth, only the tag tells a file from a later one that was given its number.
        boolean reborn =
                inode.birthNanos() == 0 && tag == null && known.evidence().lastToken() != null;
        return was != null && type == known.type() && !was.contradicts(inode) && !reborn;
    }

    /**
     * Why it cannot be that disk. The tag's name and the size are for the caller to judge.
     *
     * @param shared whether another target may have written to it, which leaves no tag
     */
    Optional<String> objection(DiskRecord known, boolean shared) {
        Evidence evidence = known.evidence();
        if (type != known.type()) {
            return Optional.of("that was a " + known.type().label());
        }
        if (known.deviceId() != null) {
            return known.deviceId().equals(deviceId)
                    ? Optional.empty()
                    : Optional.of("it was " + ConfigException.quote(known.deviceId()) + ", and is "
                            + (deviceId == null ? "one with no identifier" : ConfigException.quote(deviceId)));
        }
        if (evidence.inode() != null && !isFileOf(known) && !evidence.copied() && !isCopyAtRest(known)) {
            return Optional.of("the file has been replaced");
        }
        if (tag != null && evidence.lastToken() != null && !tag.token().equals(evidence.lastToken())) {
            // Another target has served it since, and its hosts may have written anything.
            return tag.isLaterThan(evidence.lastToken()) ? Optional.empty() : Optional.of("it is an older copy");
        }
        // A check of its file system, or an edit of one, changes a few blocks of the same disk.
        boolean mostlyOther = 2 * samplesKept < samplesOf(known).size();
        return mostlyOther && !shared ? Optional.of("its content has been replaced") : Optional.empty();
    }

    /** Whether there is proof of that disk, unchanged, and not only no objection. */
    boolean proves(DiskRecord known) {
        boolean named = known.deviceId() != null || (isFileOf(known) && !inode.equals(Inode.UNKNOWN));
        return objection(known, false).isEmpty()
                && bytes >= known.bytes()
                && samplesKept == samplesOf(known).size()
                && (named || samplesKept > 0);
    }

    /** Whether nothing shows a write since that disk was closed. */
    boolean isUntouchedSince(DiskRecord known) {
        Evidence.Seal seal = known.evidence().seal();
        return seal != null
                && isFileOf(known)
                && seal.modifiedMillis() == modifiedMillis
                && samplesKept == seal.samples().size();
    }

    /** Whether the file is that disk's, and nothing shows that someone has put their own data into it. */
    public boolean isAsLeftBy(DiskRecord known) {
        return isFileOf(known)
                && bytes >= known.bytes()
                && known.faults().loss() == null
                && (known.evidence().seal() == null || isUntouchedSince(known));
    }

    /** Whether it is another file that, by its tag or its samples, holds that disk. */
    boolean isProvenCopyOf(DiskRecord known) {
        boolean tagged = tag != null && tag.token().equals(known.evidence().lastToken());
        boolean sampled = known.evidence().seal() != null
                && samplesKept == samplesOf(known).size();
        return !isFileOf(known) && (tagged || sampled);
    }

    /** Such as {@code mv} makes between file systems: it was made after the last write, since it has that token. */
    private boolean isCopyAtRest(DiskRecord known) {
        return tag != null
                && tag.token().equals(tokenOf(known))
                && samplesKept == samplesOf(known).size();
    }

    private static @Nullable String tokenOf(DiskRecord known) {
        Evidence.Seal seal = known.evidence().seal();
        return seal == null ? null : seal.token();
    }
}
