package io.nvmeof.config.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A value that differs once a file has changed. Links are followed, so it sees Kubernetes swap a ConfigMap.
 *
 * @param inode null if the file cannot be reached
 * @param state its size and times, or else the kind of failure
 */
public record FileStamp(@Nullable Object inode, Object state) {
    public static FileStamp of(Path path) {
        try {
            Map<String, Object> file = Files.readAttributes(path, "unix:fileKey,size,lastModifiedTime,ctime");
            return new FileStamp(file.get("fileKey"), file);
        } catch (IOException e) {
            return new FileStamp(null, e.getClass());
        }
    }

    /** Whether the file has vanished or has changed in place, as it does while a script writes it piece by piece. */
    public boolean mayBeUnfinishedSince(FileStamp earlier) {
        return earlier.inode != null && (inode == null || (inode.equals(earlier.inode) && !equals(earlier)));
    }
}
