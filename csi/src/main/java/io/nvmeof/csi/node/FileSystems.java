package io.nvmeof.csi.node;

import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.nvmeof.csi.api.Calls.refuse;

import io.nvmeof.csi.api.Calls;
import io.nvmeof.csi.api.Use;
import io.nvmeof.csi.v1.Statistics;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Makes, mounts and grows the file system on a disk. */
final class FileSystems {
    /** Every kind of file system, partition table and array that is known has something in one of the two ends. */
    private static final int END_BYTES = 1 << 20;

    /** What blkid says if it has found nothing, and also if it could not read. */
    private static final int NOTHING_FOUND = 2;

    private static final int ERRORS_CORRECTED = 2;

    private FileSystems() {}

    static void mount(Sysfs.Disk disk, Path folder, String type, Use use, Format format) throws IOException {
        if (format.isUnfinished() || isBlank(disk, type, format)) {
            format(disk, type, use, format);
        } else if (type.equals("ext4") && !use.readOnly()) {
            Tools.require(Tools.attempt("e2fsck", "-p", disk.device()), ERRORS_CORRECTED, "e2fsck");
        }
        List<String> options = new ArrayList<>(List.of(use.readOnly() ? "ro" : "rw"));
        if (type.equals("xfs")) {
            // A clone has its source's UUID.
            options.add("nouuid");
        }
        options.addAll(use.mountFlags());
        Files.createDirectories(folder);
        Tools.run("mount", "-t", type, "-o", String.join(",", options), disk.device(), folder);
    }

    /** Refuses a disk that has anything but the file system, or of which that cannot be told. */
    private static boolean isBlank(Sysfs.Disk disk, String type, Format format) throws IOException {
        Tools.Outcome probe = Tools.attempt("blkid", "--probe", "--output=export", disk.device());
        if (probe.status() == 0 && probe.text().lines().anyMatch(("TYPE=" + type)::equals)) {
            return false;
        } else if (probe.status() != NOTHING_FOUND) {
            throw refuse(
                    FAILED_PRECONDITION,
                    "the disk has no " + type + ", and is not formatted; blkid ended with status " + probe.status()
                            + ": " + Calls.plain(probe.text()));
        } else if (!format.isDue() || !readsAsZeros(disk)) {
            throw refuse(FAILED_PRECONDITION, "the disk has data but no file system, and is not formatted");
        }
        return true;
    }

    /** Fails if it cannot be read. */
    private static boolean readsAsZeros(Sysfs.Disk disk) throws IOException {
        try (FileChannel channel = FileChannel.open(disk.device())) {
            for (long offset : List.of(0L, channel.size() - END_BYTES)) {
                if (!Arrays.equals(
                        Channels.newInputStream(channel.position(offset)).readNBytes(END_BYTES), new byte[END_BYTES])) {
                    return false;
                }
            }
            return true;
        }
    }

    /** A format that is cut short leaves the disk neither blank nor usable, so it is noted first. */
    private static void format(Sysfs.Disk disk, String type, Use use, Format format) throws IOException {
        if (use.readOnly()) {
            throw refuse(FAILED_PRECONDITION, "the disk is blank, and a read-only one is not formatted");
        }
        format.begin();
        if (type.equals("xfs")) {
            Tools.run("mkfs.xfs", "-q", "-f", "-K", disk.device());
        } else {
            Tools.run("mkfs.ext4", "-q", "-F", "-m", "0", "-E", "nodiscard", disk.device());
        }
        format.finish();
    }

    /** Has a mounted file system fill its disk, if it does not. */
    static void grow(Sysfs.Disk disk, Path folder, String type) throws IOException {
        if (type.equals("xfs")) {
            Tools.run("xfs_growfs", "-d", folder);
        } else {
            Tools.run("resize2fs", disk.device());
        }
    }

    static Statistics statistics(Path folder) throws IOException {
        long[] facts = Stream.of(Tools.run("stat", "--file-system", "--format=%S %b %f %a %c %d", folder)
                        .split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        Statistics.Builder all = Statistics.newBuilder();
        all.addUsageBuilder()
                .setUnit(Statistics.Unit.BYTES)
                .setTotal(facts[0] * facts[1])
                .setUsed(facts[0] * (facts[1] - facts[2]))
                .setAvailable(facts[0] * facts[3]);
        all.addUsageBuilder()
                .setUnit(Statistics.Unit.INODES)
                .setTotal(facts[4])
                .setUsed(facts[4] - facts[5])
                .setAvailable(facts[5]);
        return all.build();
    }
}
