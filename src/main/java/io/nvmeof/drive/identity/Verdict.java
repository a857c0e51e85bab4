package io.nvmeof.drive.identity;

import static io.nvmeof.config.field.ConfigException.conflict;

import org.jspecify.annotations.Nullable;

/**
 * What a file or device is to one disk. Its size is for the caller to judge.
 *
 * @param objection why it cannot be that disk
 * @param proven whether there is proof of that disk, unchanged, and not only no objection
 */
public record Verdict(Match match, @Nullable String objection, boolean proven) {
    public enum Match {
        /** The very file that was last seen as the disk, and nothing shows that someone has put their own data into it. */
        AS_LEFT,
        /** That very file, changed by something other than the target. */
        CHANGED,
        /** Another file that, by its tag or its samples, holds the disk. */
        COPY,
        NONE
    }

    static final Verdict NEWCOMER = new Verdict(Match.NONE, null, false);

    static Verdict holdsAnother(Match match, String disk) {
        return new Verdict(match, "it holds the disk " + disk, false);
    }

    public boolean isSameFile() {
        return match == Match.AS_LEFT || match == Match.CHANGED;
    }

    public void refuseUnlessItIs(Disk disk) {
        if (objection != null) {
            throw conflict(notTheDisk(disk, objection));
        }
    }

    public static String notTheDisk(Disk disk, String objection) {
        return disk.quotedPath() + " is now another disk: " + objection
                + "; bring the disk back, or adopt this one as the namespace's";
    }
}
