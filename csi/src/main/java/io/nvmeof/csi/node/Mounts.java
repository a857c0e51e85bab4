package io.nvmeof.csi.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.nvmeof.csi.api.VolumeId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What is mounted where. */
final class Mounts {
    /** @param device as {@code major:minor} */
    record Mount(String device, String type, boolean readOnly) {}

    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    private Mounts() {}

    /** The topmost. It does not touch the path itself, which hangs or fails while its disk is away. */
    static Optional<Mount> at(Path path) throws IOException {
        Path parent = requireNonNull(path.getParent());
        String real = (Files.exists(parent) ? parent.toRealPath().resolve(path.getFileName()) : path).toString();
        return new String(Files.readAllBytes(Path.of("/proc/self/mountinfo")), UTF_8)
                .lines()
                .map(line -> List.of(line.split(" ")))
                .filter(fields ->
                        unescape(fields.get(4)).replaceFirst("//deleted$", "").equals(real))
                .map(fields -> new Mount(
                        fields.get(2),
                        fields.get(fields.indexOf("-") + 1),
                        fields.get(5).startsWith("ro")))
                .reduce((_, above) -> above);
    }

    private static String unescape(String field) {
        return ESCAPE.matcher(field)
                .replaceAll(octal -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(octal.group(1), 8))));
    }

    /** The volume's disk that is mounted at a path, or whose node is. */
    static Optional<Sysfs.Disk> diskAt(VolumeId id, Path path) throws IOException {
        Optional<Mount> mount = at(path);
        if (mount.isEmpty()) {
            return Optional.empty();
        }
        for (Sysfs.Disk disk : Sysfs.disksOf(id)) {
            if (mount.get().device.equals(disk.number())
                    || (isDeviceNode(path)
                            && Files.getAttribute(path, "unix:rdev")
                                    .equals(Files.getAttribute(disk.device(), "unix:rdev")))) {
                return Optional.of(disk);
            }
        }
        return Optional.empty();
    }

    static boolean isDeviceNode(Path path) {
        return Files.exists(path) && !Files.isDirectory(path) && !Files.isRegularFile(path);
    }

    static void unmount(Path path) throws IOException {
        while (at(path).isPresent()) {
            Tools.run("umount", "--no-canonicalize", path);
        }
    }
}
