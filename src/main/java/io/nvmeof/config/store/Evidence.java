package io.nvmeof.config.store;

import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What the data of a disk is known by.
 *
 * @param inode null until the backend has been seen
 * @param made whether the target made this very file
 * @param copied whether the state folder has been copied since, so that the file is expected to be a copy too
 * @param foreignTag the other disk that the file's tag named when it was last accepted
 * @param lastToken that of the tag which the file had when it was last accepted or tagged
 * @param successor another disk whose hosts have since been let write to the backend
 * @param seal null while hosts can write to it
 */
public record Evidence(
        @Nullable Inode inode,
        boolean made,
        boolean copied,
        @Nullable String foreignTag,
        @Nullable String lastToken,
        @Nullable String successor,
        @Nullable Seal seal) {

    /**
     * The data as it was when the last write had ended.
     *
     * @param token a random word that went into the file's tag then, so that only a later copy has it
     * @param modifiedMillis a file's time of the last write; 0 for a device
     * @param samples checksums of a few blocks, by offset
     */
    public record Seal(@Nullable String token, long modifiedMillis, SortedMap<Long, Integer> samples) {}

    public static Evidence none(boolean made) {
        return new Evidence(null, made, false, null, null, null, null);
    }

    public Evidence withSeal(@Nullable Seal newSeal) {
        return new Evidence(inode, made, copied, foreignTag, lastToken, successor, newSeal);
    }

    public Evidence withInode(Inode newInode) {
        return new Evidence(newInode, made, copied, foreignTag, lastToken, successor, seal);
    }

    public Evidence withForeignTag(@Nullable String disk) {
        return new Evidence(inode, made, copied, disk, lastToken, successor, seal);
    }

    /** The file has been given the disk's own tag. */
    public Evidence withOwnTag(String token) {
        return new Evidence(inode, made, copied, null, token, successor, seal);
    }

    /** The file has a new time of last write, though its data is as it was left. */
    public Evidence withModified(long millis) {
        return seal == null ? this : withSeal(new Seal(seal.token(), millis, seal.samples()));
    }

    public Evidence withSuccessor(String disk) {
        return new Evidence(inode, made, copied, foreignTag, lastToken, disk, seal);
    }

    public Evidence asMade() {
        return new Evidence(inode, true, copied, foreignTag, lastToken, successor, seal);
    }

    public Evidence asCopied() {
        return new Evidence(inode, made, true, foreignTag, lastToken, successor, seal);
    }
}
