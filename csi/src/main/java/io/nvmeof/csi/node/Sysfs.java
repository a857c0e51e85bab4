package io.nvmeof.csi.node;

import io.nvmeof.csi.api.Publication;
import io.nvmeof.csi.api.VolumeId;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads what the kernel's NVMe host has. An entry may vanish at any moment, and then reads as empty. */
final class Sysfs {
    private static final Pattern DISK_NAME = Pattern.compile("nvme\\d+n\\d+");
    private static final int SECTOR_BYTES = 512;

    /** A block device. Its name is only good for as long as it exists. */
    record Disk(Path folder) {
        Path device() {
            return Path.of("/dev").resolve(folder.getFileName());
        }

        /** As {@code major:minor}. */
        String number() {
            return read(folder, "dev");
        }

        long bytes() {
            return Long.parseLong("0" + read(folder, "size")) * SECTOR_BYTES;
        }

        String uuid() {
            return read(folder, "uuid");
        }
    }

    /** One connection to a subsystem. */
    record Controller(Path folder) {
        String hostNqn() {
            return read(folder, "hostnqn");
        }

        boolean leadsAlong(Publication.Route route) {
            return read(folder, "transport").equals(route.transport())
                    && (read(folder, "address") + ",")
                            .startsWith("traddr=" + route.address() + ",trsvcid=" + route.port() + ",");
        }

        /** The kernel shows them to every user, also in a container. */
        void hideKeys() throws IOException {
            for (Path key : List.of(folder.resolve("dhchap_secret"), folder.resolve("dhchap_ctrl_secret"))) {
                if (Files.exists(key)) {
                    Files.setPosixFilePermissions(key, Set.of());
                }
            }
        }

        void order(String what) throws IOException {
            try {
                Files.writeString(folder.resolve(what), "1", StandardOpenOption.WRITE);
            } catch (IOException e) {
                if (Files.exists(folder.resolve(what))) {
                    throw e;
                }
            }
        }
    }

    private Sysfs() {}

    static List<Controller> controllersOf(VolumeId id) {
        return entries("/sys/class/nvme")
                .filter(folder -> read(folder, "subsysnqn").equals(id.subsystemNqn()))
                .map(Controller::new)
                .toList();
    }

    static List<Disk> disksOf(VolumeId id) {
        return entries("/sys/block")
                .filter(folder ->
                        DISK_NAME.matcher(folder.getFileName().toString()).matches()
                                && read(folder, "device/subsysnqn").equals(id.subsystemNqn()))
                .map(Disk::new)
                .toList();
    }

    /** Without it, each path would be a disk of its own. */
    static boolean joinsPaths() {
        return read(Path.of("/sys/module/nvme_core/parameters"), "multipath").equals("Y");
    }

    private static Stream<Path> entries(String folder) {
        return Stream.ofNullable(Path.of(folder).toFile().listFiles())
                .flatMap(Stream::of)
                .map(File::toPath);
    }

    private static String read(Path folder, String attribute) {
        try {
            return Files.readString(folder.resolve(attribute)).strip();
        } catch (IOException gone) {
            return "";
        }
    }
}
