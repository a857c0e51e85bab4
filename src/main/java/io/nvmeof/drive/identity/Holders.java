package io.nvmeof.drive.identity;

import static io.nvmeof.config.field.ConfigException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.storage.BlockDevices;
import io.nvmeof.storage.Mount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what keeps a backend busy. It reads only sysfs and procfs, and sees no further than its container. */
public final class Holders {
    private static final Path PROC = Path.of("/proc");

    /** A backend that is busy is tried again and again, so the search among open files has an end. */
    private static final int MAX_DESCRIPTORS = 20_000;

    private Holders() {}

    /** Completes "it is in use: ". */
    public static String of(Path real) {
        boolean isFile = Files.isRegularFile(real);
        String unseen = isFile
                ? "another process or namespace has locked it"
                : "it is mounted, or another process or namespace holds it";
        try {
            return (isFile ? lockOn(real) : claimOn(real)).orElse(unseen);
        } catch (IOException | UncheckedIOException goneMeanwhile) {
            return unseen;
        }
    }

    private static Optional<String> lockOn(Path file) throws IOException {
        long device = (long) Files.getAttribute(file, "unix:dev");
        long inode = (long) Files.getAttribute(file, "unix:ino");
        Pattern lock = Pattern.compile("\\d+: FLOCK +\\w+ +\\w+ +([1-9]\\d*) %s:%s "
                .formatted(BlockDevices.format("%02x:%02x", device), Long.toUnsignedString(inode)));
        return text(PROC.resolve("locks"))
                .lines()
                .map(lock::matcher)
                .filter(Matcher::lookingAt)
                .findFirst()
                .map(line -> process(Long.parseLong(line.group(1))) + " has locked it");
    }

    /** A claim on a partition keeps its disk busy, and one on a disk all of its partitions. */
    private static Optional<String> claimOn(Path device) throws IOException {
        Path own = BlockDevices.sysfsFolder(device);
        Stream<Path> relatives = isPartition(own)
                ? Stream.ofNullable(own.getParent())
                : children(own).stream().filter(Holders::isPartition);
        List<Mount> mounts = Mount.all();
        return Stream.concat(Stream.of(own), relatives)
                .flatMap(entry ->
                        kernelUse(entry, mounts)
                                .map(use -> (entry.equals(own) ? "it" : quote(node(entry))) + " is " + use)
                                .stream())
                .findFirst()
                .or(() -> opener(device).map(pid -> process(pid) + " has it open"));
    }

    private static Optional<String> kernelUse(Path entry, List<Mount> mounts) {
        String number = text(entry.resolve("dev"));
        String node = node(entry);
        return children(entry.resolve("holders")).stream()
                .findFirst()
                .map(holder -> "held by " + stackedDevice(holder))
                .or(() -> mounts.stream()
                        .filter(mount -> mount.deviceNumber().equals(number)
                                || mount.source().equals(node))
                        .findFirst()
                        .map(mount -> "mounted at " + quote(mount.folder())))
                .or(() -> text(PROC.resolve("swaps"))
                        .lines()
                        .filter(line -> line.startsWith(node + " "))
                        .findAny()
                        .map(_ -> "swap space"));
    }

    private static String stackedDevice(Path entry) {
        String name = text(entry.resolve("dm/name"));
        if (text(entry.resolve("dm/uuid")).startsWith("LVM-")) {
            return "the LVM volume " + quote(name) + " (" + entry.getFileName() + "); if that is a host's, deactivate"
                    + " its volume group here, and set auto_activation_volume_list and global_filter in lvm.conf";
        }
        return name.isEmpty()
                ? quote(node(entry))
                : "the device-mapper device " + quote(name) + " (" + entry.getFileName() + ")";
    }

    /** Another process with the device open. The kernel does not say which one has the claim. */
    private static Optional<Long> opener(Path device) {
        return ProcessHandle.allProcesses()
                .filter(process -> !process.equals(ProcessHandle.current()))
                .flatMap(process -> children(PROC.resolve(process.pid() + "/fd")).stream())
                .limit(MAX_DESCRIPTORS)
                .filter(descriptor -> leadsTo(descriptor, device))
                .findFirst()
                .map(descriptor -> Long.valueOf(descriptor.getName(1).toString()));
    }

    private static boolean leadsTo(Path descriptor, Path device) {
        try {
            return Files.readSymbolicLink(descriptor).equals(device);
        } catch (IOException closed) {
            return false;
        }
    }

    private static String process(long pid) {
        if (pid == ProcessHandle.current().pid()) {
            return "another namespace of this target";
        }
        String name = text(PROC.resolve(pid + "/comm"));
        return "process " + pid + (name.isEmpty() ? "" : " (" + quote(name) + ")");
    }

    private static boolean isPartition(Path entry) {
        return Files.exists(entry.resolve("partition"));
    }

    private static String node(Path entry) {
        return "/dev/" + entry.getFileName();
    }

    private static List<Path> children(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (IOException | UncheckedIOException hidden) {
            return List.of();
        }
    }

    private static String text(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8).strip();
        } catch (IOException absent) {
            return "";
        }
    }
}
