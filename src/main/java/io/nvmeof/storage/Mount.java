package io.nvmeof.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A mount that this process sees.
 *
 * @param deviceNumber {@code major:minor}, which on btrfs is not the disk's
 */
public record Mount(String id, String deviceNumber, String folder, String type, String source) {
    private static final Pattern LINE = Pattern.compile("(\\d+) \\d+ (\\S+) [^ ]+ ([^ ]+) .*? - ([^ ]+) ([^ ]*) ");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    public static List<Mount> all() throws IOException {
        return new String(Files.readAllBytes(Path.of("/proc/self/mountinfo")), UTF_8)
                .lines()
                .map(LINE::matcher)
                .filter(Matcher::lookingAt)
                .map(line -> new Mount(
                        line.group(1), line.group(2), unescape(line.group(3)), line.group(4), unescape(line.group(5))))
                .toList();
    }

    /** Java's {@code FileStore} goes by the folder's name, and so can give a mount that another one covers. */
    public static Optional<Mount> ofOpenFile(int fd) throws IOException {
        List<String> facts = Files.readAllLines(Path.of("/proc/self/fdinfo/" + fd));
        return all().stream()
                .filter(mount -> facts.contains("mnt_id:\t" + mount.id))
                .findAny();
    }

    private static String unescape(String field) {
        return ESCAPE.matcher(field)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
    }
}
