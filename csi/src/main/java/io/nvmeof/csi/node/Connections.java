package io.nvmeof.csi.node;

import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.csi.api.Calls;
import io.nvmeof.csi.api.HostKeys;
import io.nvmeof.csi.api.NodeId;
import io.nvmeof.csi.api.Publication;
import io.nvmeof.csi.api.VolumeId;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Connects the kernel to a volume's subsystem, and finds its disk. */
@Singleton
final class Connections {
    private static final Logger LOG = Logger.getLogger(Connections.class);
    private static final Path FABRICS = Path.of("/dev/nvme-fabrics");
    private static final Duration DISK_PATIENCE = Duration.ofSeconds(30);
    private static final Duration PROBE_PATIENCE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long FIRST_PAUSE_SECONDS = 20;

    /** A try of a silent RDMA path holds up the node's other connects for over a minute, so tries become rare. */
    private static final long LONGEST_PAUSE_SECONDS = 900;

    /** I/O waits for as long as the target is away. A node that has been fenced is refused for good, and its I/O fails then. */
    private static final String PATIENT = "ctrl_loss_tmo=-1,reconnect_delay=2,keep_alive_tmo=15";

    private final NodeState state;

    /** The volumes that lack a path, each with what its next try holds while it runs. */
    private final Map<VolumeId, Object> mending = new ConcurrentHashMap<>();

    Connections(NodeState state) {
        this.state = state;
    }

    /** Connects every path of the first transport on which any works. The rest of those are tried again in the background. */
    Sysfs.Disk connect(VolumeId id, Publication publication) throws IOException {
        if (!state.id().has(publication.hostNqn())) {
            throw refuse(
                    FAILED_PRECONDITION,
                    id
                            + " was published to another node, or to this one before it lost its secret; delete the pod and its VolumeAttachment");
        }
        if (Files.notExists(FABRICS)) {
            Tools.run("modprobe", "nvme-fabrics");
        }
        // A kernel logs an option that it does not know, and so would log the key.
        if (publication.authenticated() && !Files.readString(FABRICS).contains("dhchap_secret")) {
            throw refuse(
                    FAILED_PRECONDITION,
                    "this node's kernel lacks CONFIG_NVME_HOST_AUTH, and the volume's StorageClass asks for authentication");
        }
        stopMending(id);
        for (Sysfs.Controller old : Sysfs.controllersOf(id)) {
            if (!old.hostNqn().equals(publication.hostNqn())) {
                old.order("delete_controller");
            }
        }
        List<String> failures = new ArrayList<>();
        for (List<Publication.Route> paths : byTransport(id, publication)) {
            failures.addAll(connectMissing(id, publication, paths));
            if (!Sysfs.controllersOf(id).isEmpty()) {
                failures.forEach(failure -> LOG.warn(Calls.plain(id + " lacks a path: " + failure)));
                if (paths.stream().anyMatch(path -> lacks(id, path))) {
                    Object turn = new Object();
                    mending.put(id, turn);
                    mendSoon(id, publication, paths, turn, FIRST_PAUSE_SECONDS);
                }
                return await(id, publication.uuid(), 1);
            }
        }
        throw refuse(UNAVAILABLE, "cannot connect to " + id + ": " + String.join("; ", failures));
    }

    /** A repeated call stays with the transport that the first has connected. */
    private static Collection<List<Publication.Route>> byTransport(VolumeId id, Publication publication) {
        Collection<List<Publication.Route>> all = publication.paths().stream()
                .collect(Collectors.groupingBy(Publication.Route::transport, LinkedHashMap::new, Collectors.toList()))
                .values();
        List<Sysfs.Controller> present = Sysfs.controllersOf(id);
        return present.isEmpty()
                ? all
                : all.stream()
                        .sorted(Comparator.comparing(paths -> paths.stream()
                                .noneMatch(path -> present.getFirst().leadsAlong(path))))
                        .toList();
    }

    private static boolean lacks(VolumeId id, Publication.Route path) {
        List<Sysfs.Controller> present = Sysfs.controllersOf(id);
        return present.isEmpty()
                || (Sysfs.joinsPaths() && present.stream().noneMatch(controller -> controller.leadsAlong(path)));
    }

    /** Returns what has failed. The keys go straight to the kernel, and so are in no program's arguments. */
    private List<String> connectMissing(VolumeId id, Publication publication, List<Publication.Route> paths) {
        List<String> failures = new ArrayList<>();
        for (Publication.Route path : paths) {
            try {
                if (lacks(id, path)) {
                    requireReachable(path);
                    Files.writeString(FABRICS, optionsFor(id, publication, path), StandardOpenOption.WRITE);
                    for (Sysfs.Controller controller : Sysfs.controllersOf(id)) {
                        controller.hideKeys();
                    }
                }
            } catch (IOException e) {
                failures.add(path + ": " + e.getMessage());
            }
        }
        return failures;
    }

    /** The kernel connects one path at a time, and waits minutes for a TCP address that is silent. */
    private static void requireReachable(Publication.Route path) throws IOException {
        if (path.transport().equals("tcp")) {
            try (Socket probe = new Socket(Proxy.NO_PROXY)) {
                probe.connect(new InetSocketAddress(InetAddress.ofLiteral(path.address()), path.port()), (int)
                        PROBE_PATIENCE.toMillis());
            }
        }
    }

    private String optionsFor(VolumeId id, Publication publication, Publication.Route path) throws IOException {
        String host = publication.hostNqn();
        String options = "transport=%s,traddr=%s,trsvcid=%d,nqn=%s,hostnqn=%s,hostid=%s,nr_io_queues=%d,%s"
                .formatted(
                        path.transport(),
                        path.address(),
                        path.port(),
                        id.subsystemNqn(),
                        host,
                        UUID.nameUUIDFromBytes(host.getBytes(UTF_8)),
                        publication.ioQueues(),
                        PATIENT);
        HostKeys keys = HostKeys.agree(state.secret(), NodeId.publicValueIn(host), host);
        return publication.authenticated()
                ? options + ",dhchap_secret=" + keys.host() + ",dhchap_ctrl_secret=" + keys.controller()
                : options;
    }

    private void mendSoon(
            VolumeId id, Publication publication, List<Publication.Route> paths, Object turn, long pauseSeconds) {
        CompletableFuture.delayedExecutor(
                        pauseSeconds,
                        TimeUnit.SECONDS,
                        task -> Thread.ofPlatform().daemon().start(task))
                .execute(() -> {
                    synchronized (turn) {
                        // With no path left, the node has been fenced.
                        if (turn.equals(mending.get(id))
                                && !Sysfs.controllersOf(id).isEmpty()
                                && !connectMissing(id, publication, paths).isEmpty()) {
                            mendSoon(id, publication, paths, turn, Math.min(2 * pauseSeconds, LONGEST_PAUSE_SECONDS));
                        } else {
                            mending.remove(id, turn);
                        }
                    }
                });
    }

    private void stopMending(VolumeId id) {
        Object turn = mending.get(id);
        if (turn != null) {
            synchronized (turn) {
                mending.remove(id, turn);
            }
        }
    }

    /** Waits for the disk that has this identity and at least this size. */
    static Sysfs.Disk await(VolumeId id, UUID uuid, long leastBytes) {
        for (long end = System.nanoTime() + DISK_PATIENCE.toNanos();
                System.nanoTime() < end;
                LockSupport.parkNanos(POLL.toNanos())) {
            for (Sysfs.Disk disk : Sysfs.disksOf(id)) {
                if (disk.uuid().equals(uuid.toString()) && disk.bytes() >= leastBytes && Files.exists(disk.device())) {
                    return disk;
                }
            }
        }
        throw refuse(UNAVAILABLE, "the node has no disk " + uuid + " of at least " + leastBytes + " bytes for " + id);
    }

    void disconnect(VolumeId id) throws IOException {
        stopMending(id);
        for (Sysfs.Controller controller : Sysfs.controllersOf(id)) {
            controller.order("delete_controller");
        }
    }
}
