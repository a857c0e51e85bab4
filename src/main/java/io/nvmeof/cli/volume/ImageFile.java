package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A disk's data in a local file. Its name says what it is, and never its content, which a host may have written.
 *
 * @param length of the file
 */
record ImageFile(Path path, long length) {
    private static final int ARCHIVE_HEAD_BYTES = 1024;
    private static final int LARGEST_BLOCK_BYTES = 4096;

    static ImageFile at(Path path) {
        try (FileChannel channel = FileChannel.open(path)) {
            if (Files.isDirectory(path) || channel.size() == 0) {
                throw Failure.usage(path + " is empty, or is not a file");
            }
            return new ImageFile(path, channel.size());
        } catch (IOException e) {
            throw Failure.ofFile("read", path, e);
        }
    }

    static boolean isArchive(Path path) {
        return path.toString().toLowerCase(Locale.ROOT).endsWith(".tar");
    }

    /** The query of its upload. Without one, the target refuses what looks like another format. */
    String format(boolean raw) {
        if (isArchive(path)) {
            return "?format=tar";
        }
        return raw ? "?format=raw" : "";
    }

    /** The size of a volume that holds it. */
    long diskBytes(@Nullable Integer blockSize) {
        try (InputStream in = Files.newInputStream(path)) {
            Matcher size = Pattern.compile("(?s)PaxHeaders/nvmeof-backup-.*GNU\\.sparse\\.realsize=(\\d{1,18})\n")
                    .matcher(new String(in.readNBytes(ARCHIVE_HEAD_BYTES), StandardCharsets.ISO_8859_1));
            if (size.lookingAt() != isArchive(path)) {
                throw Failure.usage(
                        isArchive(path)
                                ? path + " is not an archive that a backup has made"
                                : path + " starts like the archive of a backup; give it a name that ends in .tar");
            }
            int block = blockSize == null ? 512 : Math.clamp(blockSize, 1, LARGEST_BLOCK_BYTES);
            return isArchive(path) ? Long.parseLong(size.group(1)) : Math.ceilDiv(length, block) * block;
        } catch (IOException e) {
            throw Failure.ofFile("read", path, e);
        }
    }
}
