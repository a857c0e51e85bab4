package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Job;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.Lab;
import io.nvmeof.lab.Wait;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.Verbs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The tests' user-space host over real verbs, for what Linux's host never sends. The test stays outside the guest, and
 * an agent inside works its queue pairs. Start one for a test class, once the RDMA devices are there; the class's end
 * stops it. The kernel's removal of a device waits for the agent too. Each queue may have a thread of its own.
 */
public final class UserHost {
    private final Lab lab;
    private final Job agent;
    private final Queue<Wire> wires = new ConcurrentLinkedQueue<>();

    public UserHost(Lab lab) {
        this.lab = lab;
        // With no library on the class path: searching their jars takes an emulated guest half a minute.
        agent = lab.guest()
                .start(
                        "exec %s -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED -cp %s %s %s",
                        Jvm.tool("java"),
                        locationOf(HostAgent.class) + ":" + locationOf(Verbs.class),
                        HostAgent.class.getName(),
                        Lab.SPARE_PORT);
        Wait.until("the host's agent listens")
                .failFast(() -> assertThat(agent.isRunning()).as(agent::err).isTrue())
                .until(() -> agent.out().contains(HostAgent.READY));
    }

    private static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    /** An enabled controller, reached on port 4420 of an address that host and target share. */
    public HostController connect(String address, HostIdentity host, String subsystemNqn) {
        return new HostController((id, entries) -> dial(Dial.queue(address, id, entries)), host, subsystemNqn);
    }

    /** Fails unless the target accepts. */
    public Wire dial(Dial dial) {
        AgentWire wire = request(dial);
        assertThat(wire.outcome()).as("the answer to %s", dial).isEqualTo(AgentProtocol.ESTABLISHED);
        return wire;
    }

    /** Fails unless the target rejects, and returns the status that it gave. */
    public RdmaRejectStatus rejection(Dial dial) {
        try (AgentWire wire = request(dial)) {
            assertThat(wire.outcome()).as("the answer to %s", dial).isEqualTo("REJECTED");
            byte[] given = Arrays.copyOf(wire.answer(), Integer.BYTES);
            return Arrays.stream(RdmaRejectStatus.values())
                    .filter(status -> Arrays.equals(status.privateData(), given))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("A reject with " + Arrays.toString(given)));
        }
    }

    public void disconnectAll() {
        for (Wire wire; (wire = wires.poll()) != null; ) {
            wire.close();
        }
    }

    private AgentWire request(Dial dial) {
        try {
            var wire = new AgentWire(lab.sparePort(), dial);
            wires.add(wire);
            return wire;
        } catch (IOException | NativeException failure) {
            throw new AssertionError("The host's agent failed: " + agent.err(), failure);
        }
    }
}
