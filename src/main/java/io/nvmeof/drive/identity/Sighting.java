package io.nvmeof.drive.identity;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.BackendType;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.Inode;
import io.nvmeof.storage.Marks;
import io.nvmeof.sys.Inodes;
import io.nvmeof.sys.NativeException;
import java.util.List;
import java.util.Map;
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

    /** May hang with the disk. */
    public static Sighting of(FileOrDevice found, @Nullable DiskRecord known) {
        try (Marks marks = found.marks()) {
            int kept = 0;
            for (Map.Entry<Long, Integer> sample : samplesOf(known).entrySet()) {
                kept += marks.checksumAt(sample.getKey()).equals(OptionalInt.of(sample.getValue())) ? 1 : 0;
            }
            boolean file = found.kind() == FileOrDevice.Kind.FILE;
            return new Sighting(
                    file ? BackendType.FILE : BackendType.DEVICE,
                    file ? inodeOf(marks.inode()) : Inode.UNKNOWN,
                    marks.sizeBytes(),
                    marks.modifiedMillis(),
                    marks.deviceId().orElse(null),
                    file ? Tag.on(marks) : null,
                    kept);
        } catch (NativeException e) {
            throw invalid("backend.path", "cannot open " + quote(found.real().toString()) + ": " + e.getMessage());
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

    /** @param shared whether another target may have written to it, which leaves no tag */
    public Verdict judge(DiskRecord known, boolean shared) {
        Evidence evidence = known.evidence();
        Evidence.Seal seal = evidence.seal();
        boolean sameFile = isFileOf(known);
        boolean allSamples = samplesKept == samplesOf(known).size();
        boolean untouched = sameFile && seal != null && seal.modifiedMillis() == modifiedMillis && allSamples;
        Verdict.Match match;
        if (sameFile) {
            boolean asLeft = bytes >= known.bytes() && known.faults().loss() == null && (seal == null || untouched);
            match = asLeft ? Verdict.Match.AS_LEFT : Verdict.Match.CHANGED;
        } else {
            match = (hasToken(evidence.lastToken()) || (seal != null && allSamples))
                    ? Verdict.Match.COPY
                    : Verdict.Match.NONE;
        }
        String tagged = foreignTag(known.names());
        String other = tagged == null || tagged.equals(evidence.foreignTag()) ? evidence.successor() : tagged;
        if (other != null && !untouched) {
            return Verdict.holdsAnother(match, other);
        }
        // Such as mv makes between file systems: it was made after the last write, since it has that token.
        boolean copyAtRest = seal != null && hasToken(seal.token()) && allSamples;
        String objection = objection(known, shared, sameFile || copyAtRest);
        boolean named = known.deviceId() != null || (sameFile && !inode.equals(Inode.UNKNOWN));
        return new Verdict(
                match,
                objection,
                objection == null && bytes >= known.bytes() && allSamples && (named || samplesKept > 0));
    }

    private boolean hasToken(@Nullable String token) {
        return tag != null && tag.token().equals(token);
    }

    /** Whether it is the very file that was last seen as that disk, and no copy. */
    private boolean isFileOf(DiskRecord known) {
        Inode was = known.evidence().inode();
        // With no time of birth, only the tag tells a file from a later one that was given its number.
        boolean reborn =
                inode.birthNanos() == 0 && tag == null && known.evidence().lastToken() != null;
        return was != null && type == known.type() && !was.contradicts(inode) && !reborn;
    }

    private @Nullable String objection(DiskRecord known, boolean shared, boolean fileOrItsCopy) {
        Evidence evidence = known.evidence();
        if (type != known.type()) {
            return "that was a " + known.type().label();
        }
        if (known.deviceId() != null) {
            String now = deviceId == null ? "one with no identifier" : quote(deviceId);
            return known.deviceId().equals(deviceId) ? null : "it was " + quote(known.deviceId()) + ", and is " + now;
        }
        if (evidence.inode() != null && !evidence.copied() && !fileOrItsCopy) {
            return "the file has been replaced";
        }
        if (tag != null && evidence.lastToken() != null && !hasToken(evidence.lastToken())) {
            // Another target has served it since, and its hosts may have written anything.
            return tag.isLaterThan(evidence.lastToken()) ? null : "it is an older copy";
        }
        // A check of its file system, or an edit of one, changes a few blocks of the same disk.
        boolean mostlyOther = 2 * samplesKept < samplesOf(known).size();
        return mostlyOther && !shared ? "its content has been replaced" : null;
    }

    /** What is known once it has been accepted as the disk. */
    public Evidence asEvidenceOf(Disk disk, @Nullable DiskRecord known, Verdict verdict) {
        Evidence old = known == null ? Evidence.none(false) : known.evidence();
        boolean copy = verdict.match() == Verdict.Match.COPY;
        boolean same = old.inode() == null || verdict.isSameFile() || (old.copied() && copy);
        boolean written = disk.enabled() && (disk.shared() || !disk.readOnly());
        Evidence evidence = new Evidence(
                inode,
                old.made() && same,
                false,
                foreignTag(disk.names()),
                tag == null ? null : tag.token(),
                null,
                written ? null : old.seal());
        return copy ? evidence.withModified(modifiedMillis) : evidence;
    }
}
