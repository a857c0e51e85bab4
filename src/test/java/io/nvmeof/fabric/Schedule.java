package io.nvmeof.fabric;

import static io.nvmeof.fabric.SimulatedKernel.check;

import io.nvmeof.fabric.SimulatedKernel.CmId;
import io.nvmeof.fabric.SimulatedKernel.Nic;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.rdma.AsyncEvent;
import io.nvmeof.sys.rdma.CmEventType;
import io.nvmeof.sys.rdma.ConnectionManager.Service;
import io.nvmeof.transport.ListenAddress;
import io.nvmeof.transport.WantedListener;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One run of the simulation, which its seed decides: bursts of faults, requests, changes of configuration and failing
 * calls, each followed by a calm in which the fabric must heal.
 */
final class Schedule {
    private static final List<InetAddress> ADDRESSES = Stream.of("192.0.2.1", "192.0.2.2", "2001:db8::1", "fe80::1")
            .map(InetAddress::ofLiteral)
            .toList();
    private static final List<String> LISTEN_ADDRESSES =
            List.of("0.0.0.0", "::", "192.0.2.1", "192.0.2.2", "2001:db8::1", "fe80::1%roce0", "127.0.0.1");
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final int FIRST_PORT = 4420;
    private static final int FIRST_PROBE_PORT = 7170;
    private static final int PORTS = 4;

    private final Random random;
    private final SimulatedFabric fabric;
    private final SimulatedKernel kernel;
    private final List<List<WantedListener>> configurations = new ArrayList<>(List.of(List.of()));
    private final List<CompletableFuture<Void>> changes = new ArrayList<>();
    /** The first configuration that may have been in force for a connection of the current burst. */
    private int oldestConfiguration;

    private Schedule(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        fabric = new SimulatedFabric(random, random.nextInt(4) > 0);
        kernel = fabric.kernel;
        fabric.kernel.isUnwanted =
                id -> configurations.stream().skip(oldestConfiguration).anyMatch(specs -> !isWanted(id, specs));
    }

    /** Runs the seeds from {@code first} on. A failure names its seed. */
    static void runAll(long first, int count) {
        for (long seed = first; seed < first + count; seed++) {
            try {
                new Schedule(seed).run();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(e.getMessage() + " (-Dfabric.seed=" + seed + " -Dfabric.schedules=1)", e);
            }
        }
    }

    private void run() {
        if (random.nextInt(4) > 0) {
            kernel.nics.forEach(kernel::addDevice);
            ADDRESSES.forEach(address -> kernel.placeAddress(address, any(kernel.nics)));
        }
        fabric.loop.open();
        reconfigure();
        burst();
        calm();
        burst();
        if (random.nextBoolean()) {
            calm();
        }
        fabric.stop();
        Invariants.checkAtTheEnd(fabric);
    }

    private void burst() {
        kernel.sabotage = () -> random.nextInt(12) == 0;
        kernel.meanwhile = () -> {
            if (random.nextInt(16) == 0) {
                outsideEvent();
            }
        };
        for (int steps = 10 + random.nextInt(50); steps > 0; steps--) {
            switch (random.nextInt(20)) {
                case 0 -> reconfigure();
                case 1 -> kernel.nanos += Duration.ofSeconds(random.nextInt(30)).toNanos();
                case 2, 3, 4 -> fabric.runOneCallback();
                case 5, 6, 7, 8, 9, 10 -> fabric.turn();
                default -> outsideEvent();
            }
        }
    }

    private void calm() {
        kernel.sabotage = () -> false;
        kernel.meanwhile = () -> {};
        fabric.settle();
        for (CompletableFuture<Void> change : changes) {
            check(change.isDone(), "a change of configuration never completes");
            change.join();
        }
        oldestConfiguration = configurations.size() - 1;
        kernel.devices.forEach(device -> device.shaken = false);
        Invariants.checkAtRest(fabric, configurations.getLast());
    }

    private void outsideEvent() {
        Nic nic = any(kernel.nics);
        switch (random.nextInt(40)) {
            case 0, 1, 2, 3 -> kernel.addDevice(nic);
            case 4, 5 -> kernel.removeDevice(nic, any(List.of(SimulatedKernel.Removal.values())));
            case 6 -> kernel.failDevice(nic);
            case 7 -> kernel.overflowCompletionQueue(nic);
            case 30 -> kernel.failPoll(nic);
            case 8 -> kernel.flipLink(nic);
            case 9, 10 -> kernel.placeAddress(any(ADDRESSES), nic);
            case 11 -> kernel.placeAddress(any(ADDRESSES), null);
            case 12 -> kernel.remakeInterface(nic);
            case 13, 14 -> kernel.failOverBond(nic);
            case 15 -> takeOrFreePort(FIRST_PORT + random.nextInt(PORTS));
            case 16, 17 -> request(Service.DATAGRAM);
            case 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29 -> request(Service.CONNECTED);
            default -> hostActs();
        }
    }

    private void takeOrFreePort(int port) {
        if (!kernel.portsOfOthers.remove(port) && kernel.ids.stream().noneMatch(id -> id.local.getPort() == port)) {
            kernel.portsOfOthers.add(port);
        }
    }

    private void request(Service service) {
        List<CmId> listening = kernel.ids.stream()
                .filter(id -> id.listening && id.service == service)
                .toList();
        if (!listening.isEmpty()) {
            CmId listener = any(listening);
            InetAddress address = listener.isWildcard() ? any(ADDRESSES) : listener.local.getAddress();
            CmId request = kernel.request(service, address, listener.local.getPort());
            if (request != null) {
                request.malformed = service == Service.CONNECTED && random.nextInt(10) == 0;
            }
        }
    }

    private void hostActs() {
        List<CmId> live = kernel.ids.stream()
                .filter(id -> id.listener != null && !id.hostLeft && !id.removed && !id.rejected)
                .filter(id -> !id.accepted || id.queue != null)
                .toList();
        if (live.isEmpty()) {
            return;
        }
        CmId id = any(live);
        if (!id.accepted) {
            id.hostLeft = true;
        } else if (!id.established) {
            switch (random.nextInt(6)) {
                case 0, 1 -> hostLeaves(id, CmEventType.REJECTED, any(List.of(4, 28, 10)));
                case 2 -> hostLeaves(id, CmEventType.UNREACHABLE, -Errno.ETIMEDOUT);
                case 3 -> kernel.raise(id.device, AsyncEvent.Kind.COMMUNICATION_ESTABLISHED, id.queue.handle());
                default -> {
                    id.established = true;
                    kernel.tell(id, CmEventType.ESTABLISHED, 0);
                }
            }
        } else {
            switch (random.nextInt(3)) {
                case 0 -> hostLeaves(id, CmEventType.DISCONNECTED, 0);
                case 1 -> id.queue.askToClose();
                default -> {
                    id.doomed = true;
                    kernel.raise(id.device, AsyncEvent.Kind.QUEUE_PAIR_ERROR, id.queue.handle());
                }
            }
        }
    }

    private void hostLeaves(CmId id, CmEventType event, int status) {
        id.hostLeft = true;
        id.doomed = true;
        kernel.tell(id, event, status);
    }

    private Integer anyTrafficClass() {
        return random.nextInt(4) == 0 ? Integer.valueOf(104 + random.nextInt(2)) : null;
    }

    /** Keeps some listeners, changes some, and deals the ports so that one can pass from one listener to another. */
    private void reconfigure() {
        List<WantedListener> specs = new ArrayList<>();
        for (WantedListener old : configurations.getLast()) {
            if (random.nextInt(3) > 0) {
                specs.add(new WantedListener(
                        old.name(),
                        TransportType.RDMA,
                        old.address(),
                        old.port(),
                        probePortFor(old.port()),
                        anyTrafficClass()));
            }
        }
        List<Integer> freePorts = new ArrayList<>(
                IntStream.range(FIRST_PORT, FIRST_PORT + PORTS).boxed().toList());
        specs.forEach(spec -> freePorts.remove(Integer.valueOf(spec.port())));
        for (String name : NAMES) {
            if (specs.stream().noneMatch(spec -> spec.name().equals(name)) && random.nextInt(4) > 0) {
                int port = freePorts.remove(/* index */ random.nextInt(freePorts.size()));
                specs.add(new WantedListener(
                        name, TransportType.RDMA, any(LISTEN_ADDRESSES), port, probePortFor(port), anyTrafficClass()));
            }
        }
        configurations.add(specs);
        changes.add(fabric.loop
                .apply(specs)
                .thenRun(() -> check(
                        !configurations.getLast().equals(specs)
                                || kernel.connections().stream().allMatch(id -> isWanted(id, specs)),
                        "a change completes while a removed listener has a connection")));
    }

    private Integer probePortFor(int port) {
        return random.nextBoolean() ? null : port - FIRST_PORT + FIRST_PROBE_PORT;
    }

    private static boolean isWanted(CmId connection, List<WantedListener> specs) {
        return specs.stream()
                .anyMatch(spec -> spec.name().equals(connection.queue.listener)
                        && spec.port() == connection.local.getPort()
                        && ListenAddress.parse(spec.address()).ip().equals(connection.listener.local.getAddress()));
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
