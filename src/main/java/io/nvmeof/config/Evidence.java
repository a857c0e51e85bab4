package io.nvmeof.config;

import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What the data of a disk is known by.
 *
 * @param inode null until the backend has been seen
 * @param made whether the target made this very file
 * @param copied whether the state folder has been copied since, so that the file is expected to be a copy too
 * @param foreignTag the other disk that the file's tag named when it was last accepted
 * @param successor another disk whose hosts have since been let write to the backend
 * @param seal null while hosts can write to it
 */
public record Evidence(
        @Nullable Inode inode,
        boolean made,
        boolean copied,
        @Nullable String foreignTag,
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
        return new Evidence(null, made, false, null, null, null);
    }

    public Evidence withSeal(@Nullable Seal newSeal) {
        return new Evidence(inode, made, copied, foreignTag, successor, newSeal);
    }

    public Evidence withInode(Inode newInode) {
        return new Evidence(newInode, made, copied, foreignTag, successor, seal);
    }

    public Evidence withForeignTag(@Nullable String disk) {
        return new Evidence(inode, made, copied, disk, successor, seal);
    }

    public Evidence withSuccessor(String disk) {
        return new Evidence(inode, made, copied, foreignTag, disk, seal);
    }

    public Evidence asMade() {
        return new Evidence(inode, true, copied, foreignTag, successor, seal);
    }

    public Evidence asCopied() {
        return new Evidence(inode, made, true, foreignTag, successor, seal);
    }
}
