package io.nvmeof.machine;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Whether this process has what RDMA needs of its machine. It only reads the kernel's files, so the command line can run it
 * where no target does.
 *
 * @param root has {@code sys}, {@code proc} and {@code dev}
 */
public record RdmaChecks(Path root) {
    /** The least with which RoCE sends packets of 4096 bytes. */
    private static final int FULL_MTU = 4200;

    /** The default buffers of eight reactors. */
    private static final long AMPLE_MEMLOCK_BYTES = 1L << 30;

    /** The smallest buffer pool, and the queues of a small host. */
    private static final long LEAST_MEMLOCK_BYTES = 16 << 20;

    private static final int CAP_IPC_LOCK = 14;

    public List<Finding> run() {
        List<Finding> findings = new ArrayList<>(List.of(modules(), memlock()));
        List<String> devices = names("sys/class/infiniband");
        if (devices.isEmpty()) {
            findings.add(
                    Finding.failed(
                            "devices",
                            "the kernel has no RDMA device",
                            "load the adapter's RDMA driver, such as mlx5_ib; with no adapter, run: rdma link add rxe0 type rxe netdev INTERFACE"));
        }
        for (String device : devices) {
            findings.add(access(device));
            names("sys/class/infiniband/" + device + "/ports").forEach(port -> addPort(device, port, findings));
        }
        return findings;
    }

    private Finding modules() {
        if (!Files.exists(root.resolve("sys/class/misc/rdma_cm"))) {
            return Finding.failed("modules", "rdma_ucm is not loaded", "modprobe rdma_ucm");
        }
        return Files.isWritable(root.resolve("dev/infiniband/rdma_cm"))
                ? Finding.ok("modules", "rdma_ucm is loaded")
                : Finding.failed(
                        "modules",
                        "/dev/infiniband/rdma_cm is missing, or cannot be opened",
                        "install rdma-core for its udev rules, or give the container /dev/infiniband");
    }

    private Finding memlock() {
        String limit = wordAfter("Max locked memory", "proc/self/limits").orElse("unlimited");
        long capabilities =
                Long.parseUnsignedLong(wordAfter("CapEff:", "proc/self/status").orElse("0"), 16);
        if (limit.equals("unlimited") || (capabilities >> CAP_IPC_LOCK & 1) != 0) {
            return Finding.ok("memlock", "no limit holds");
        }
        long bytes = Long.parseLong(limit);
        String detail = "the limit is " + (bytes >> 10) + " KiB";
        String fix =
                "ulimit -l unlimited, or LimitMEMLOCK=infinity in the systemd unit of the target or of the container runtime";
        if (bytes < LEAST_MEMLOCK_BYTES) {
            return Finding.failed("memlock", detail, fix);
        }
        return bytes < AMPLE_MEMLOCK_BYTES ? Finding.warning("memlock", detail, fix) : Finding.ok("memlock", detail);
    }

    private Finding access(String device) {
        Optional<String> node = names("sys/class/infiniband_verbs").stream()
                .filter(name ->
                        read("sys/class/infiniband_verbs/" + name + "/ibdev").equals(device))
                .findAny();
        if (node.isEmpty()) {
            return Finding.failed("devices", device + " has no node for programs", "modprobe ib_uverbs");
        }
        String path = "dev/infiniband/" + node.get();
        // A container sees every device of its machine, and is often given only one.
        return Files.isWritable(root.resolve(path))
                ? Finding.ok("devices", device + " can be opened")
                : Finding.warning(
                        "devices",
                        device + " cannot be opened",
                        "if the target is to use it, give it access to /" + path);
    }

    private void addPort(String device, String port, List<Finding> findings) {
        String folder = "sys/class/infiniband/" + device + "/ports/" + port;
        String name = device + " port " + port;
        if (!read(folder + "/state").endsWith("ACTIVE")) {
            findings.add(
                    Finding.warning("devices", name + " is down", "check its cable, and that its interface is up"));
        }
        String link = read(folder + "/gid_attrs/ndevs/0");
        String mtu = link.isEmpty() ? "" : read("sys/class/net/" + link + "/mtu");
        if (!mtu.isEmpty()) {
            String detail = link + ", which carries " + name + ", has an MTU of " + mtu;
            findings.add(
                    Integer.parseInt(mtu) >= FULL_MTU
                            ? Finding.ok("mtu", detail)
                            : Finding.warning(
                                    "mtu",
                                    detail + ", which keeps RDMA's packets small",
                                    "ip link set " + link
                                            + " mtu 9000, and the same on every switch and host of that network"));
        }
    }

    private Optional<String> wordAfter(String start, String file) {
        return read(file)
                .lines()
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()).strip().split("\\s+", 2)[0])
                .findFirst();
    }

    private List<String> names(String folder) {
        String[] names = root.resolve(folder).toFile().list();
        return names == null ? List.of() : Stream.of(names).sorted().toList();
    }

    /** Empty for an attribute that this kernel or device lacks. */
    private String read(String file) {
        try {
            return Files.readString(root.resolve(file), StandardCharsets.ISO_8859_1)
                    .strip();
        } catch (IOException absent) {
            return "";
        }
    }
}
