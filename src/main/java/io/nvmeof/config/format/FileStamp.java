package io.nvmeof.config.format;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A value that differs once a file has changed. Links are followed, so it sees Kubernetes swap a ConfigMap. */
public sealed interface FileStamp {
    record Present(Object inode, long size, Object modified, Object changed) implements FileStamp {}

    record Unreachable(Class<? extends IOException> cause) implements FileStamp {}

    static FileStamp of(Path path) {
        try {
            Map<String, Object> file = Files.readAttributes(path, "unix:fileKey,size,lastModifiedTime,ctime");
            return new Present(
                    requireNonNull(file.get("fileKey")),
                    (long) requireNonNull(file.get("size")),
                    requireNonNull(file.get("lastModifiedTime")),
                    requireNonNull(file.get("ctime")));
        } catch (IOException e) {
            return new Unreachable(e.getClass());
        }
    }

    /** Whether the file has vanished or has changed in place, as it does while a script writes it piece by piece. */
    default boolean mayBeUnfinishedSince(FileStamp earlier) {
        return earlier instanceof Present whole
                && (!(this instanceof Present now) || (now.inode().equals(whole.inode()) && !now.equals(whole)));
    }
}
