package io.nvmeof.lab;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A guest and all that can be driven in it. A test gets one from {@link GuestTest}; a program calls {@link #boot} from
 * the project's folder. Every script, its output and the guest's console are kept under {@code target/lab}.
 */
public final class Lab implements AutoCloseable {
    /** A TCP port of the guest for a test's own program. */
    public static final int SPARE_PORT = 7000;

    private static final DateTimeFormatter FOLDER_NAME =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

    private final Guest guest;
    private final List<Service> services;
    private final Fabrics fabrics;
    private final Host host;
    private final Disks disks;

    private Lab(Guest guest) {
        this.guest = guest;
        this.services = IntStream.range(0, Service.SLOTS)
                .mapToObj(slot -> new Service(guest, slot))
                .toList();
        this.fabrics = new Fabrics(guest);
        this.host = new Host(guest);
        this.disks = new Disks(guest);
    }

    /** Boots a guest with no RDMA device and no service. It waits its turn if another guest runs on this machine. */
    public static Lab boot() {
        return boot("lab/guest-run", Wait.DEADLINE);
    }

    /** Boots a guest that is a Kubernetes node, in place of the shared one. Do not {@link #reset} it. */
    public static Lab bootNode() {
        SharedLab.stop();
        return boot("lab/node", Wait.DEADLINE.multipliedBy(4));
    }

    private static Lab boot(String launcher, Duration deadline) {
        Path folder = Path.of("target/lab", FOLDER_NAME.format(Instant.now())).toAbsolutePath();
        List<Integer> ports = new ArrayList<>(List.of(SPARE_PORT));
        IntStream.range(0, Service.SLOTS).forEach(slot -> ports.addAll(Service.ports(slot)));
        Lab lab = new Lab(Guest.boot(launcher, folder, ports));
        try {
            lab.guest
                    .start("echo on >/proc/sys/kernel/printk_devkmsg")
                    .await(deadline)
                    .orThrow();
            lab.fabrics.prepare();
            lab.host.prepare();
            lab.disks.prepare();
            return lab;
        } catch (RuntimeException | AssertionError e) {
            lab.close();
            throw e;
        }
    }

    public Guest guest() {
        return guest;
    }

    /** The first instance, which tests share. */
    public Service service() {
        return service(0);
    }

    /** Instance 0, 1 or 2, each with its own ports, token and state folder. */
    public Service service(int slot) {
        return services.get(slot);
    }

    /** Where {@link #SPARE_PORT} is reached from outside. */
    public URI sparePort() {
        return guest.forwarded(SPARE_PORT);
    }

    public Fabrics fabrics() {
        return fabrics;
    }

    public Host host() {
        return host;
    }

    public Disks disks() {
        return disks;
    }

    public Fio fio() {
        return new Fio(guest);
    }

    /** Takes away every job, mount, connection, configuration, device and volume. The shared service stays up. */
    public void reset() {
        guest.runningJobs().stream()
                .filter(job -> services.stream().noneMatch(service -> service.owns(job)))
                .forEach(Job::close);
        services.stream().filter(Service::isRunning).forEach(Service::resume);
        disks.resumeAll();
        disks.unmountAll();
        host.disconnectAll();
        services.forEach(Service::reset);
        fabrics.removeAll();
        disks.removeAll();
    }

    /** Saves the kernel's and the services' logs, and returns their folder. */
    public Path saveLogs(String name) {
        Path folder = guest.folder().resolve("failures").resolve(name);
        for (int slot = 0; slot < services.size(); slot++) {
            String log = services.get(slot).logOfAllRuns();
            if (!log.isEmpty()) {
                LocalFiles.write(folder.resolve("service-" + slot + ".log"), log);
            }
        }
        if (guest.isUp()) {
            LocalFiles.write(folder.resolve("dmesg.txt"), guest.attempt("dmesg").out());
        }
        return folder;
    }

    @Override
    public void close() {
        guest.close();
    }
}
