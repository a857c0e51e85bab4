package io.nvmeof.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.PduSocket;
import io.nvmeof.host.ReservationCmds;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Metrics;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Status;
import io.nvmeof.reservation.ReservationType;
import io.nvmeof.rig.Rig;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The packaged service on TCP, with no RDMA library, no capability and no memory that it may lock. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TcpServiceIT {
    private static final String NQN = "nqn.2026-01.io.nvmeof:plain";
    private static final HostIdentity HOST = HostIdentity.named("host");
    private static final byte[] DATA = Rig.filled(64 << 10, 0x42);
    private static final int DESCRIPTORS = 1024;

    private static final String WITHOUT_RDMA = """
            set -e
            for library in /usr/lib/x86_64-linux-gnu/lib{ibverbs,rdmacm}.so.1.*; do
              [ ! -e "$library" ] || mount --bind /dev/null "$library"
            done
            exec prlimit --memlock=0 --nofile=%d setpriv --bounding-set=-all --inh-caps=-all --no-new-privs "$@"
            """.formatted(DESCRIPTORS);

    private LocalService service;
    private InetSocketAddress address;

    @BeforeAll
    void start(@TempDir Path folder) {
        service = new LocalService(folder)
                .under("unshare", "--map-root-user", "--mount", "bash", "-c", WITHOUT_RDMA, "-")
                .start();
        address = service.listen("main");
        service.api()
                .export(
                        NQN,
                        new Backend("file", service.volumes().resolve("disk").toString(), "4MiB"));
    }

    @AfterAll
    void stop() {
        service.close();
    }

    @Test
    void anAcknowledgedWriteAndAReservationOutliveAKill() {
        try (HostController controller = TcpWire.connect(address, HOST, NQN)) {
            controller.io().ok(ReservationCmds.registerPersistently(1));
            controller.io().ok(ReservationCmds.acquire(1, ReservationType.WRITE_EXCLUSIVE));
            controller.io().ok(Cmd.write(1, 0, DATA));
            service.kill();
        }
        service.start();

        try (HostController other = TcpWire.connect(address, HostIdentity.named("other"), NQN);
                HostController holder = TcpWire.connect(address, HOST, NQN)) {
            assertThat(other.io().status(Cmd.write(1, 0, new byte[512]))).isEqualTo(Status.RESERVATION_CONFLICT);
            assertThat(other.io().ok(Cmd.read(1, 0, DATA.length)).bytes()).isEqualTo(DATA);
            holder.io().ok(ReservationCmds.clear(1));
        }
    }

    @Test
    void anRdmaListenerOnTheSamePortWaitsAndNamesThePackage() {
        service.api().put("/listeners/rdma", Map.of("address", "127.0.0.1", "port", address.getPort()));

        JsonNode listener = service.api().get("/listeners/rdma");
        assertThat(listener.get("transport").asText()).isEqualTo("rdma");
        assertThat(listener.at("/status/reason").asText())
                .startsWith("Cannot load libibverbs.so.1. Install libibverbs1");
        assertThat(service.api().get("/devices")).isEmpty();
        service.management("/q/health").orThrow();
        service.api().delete("/listeners/rdma");
    }

    @Test
    void aListenerThatCannotBeIsRefusedWithItsCause() {
        Map.<Map<String, Object>, String>of(
                        Map.of("transport", "fc", "address", "::1"), "transport",
                        Map.of("transport", "tcp", "address", "::1", "probePort", 7000), "probePort",
                        Map.of("transport", " TCP ", "address", "0.0.0.0", "port", address.getPort()),
                                "cannot both have port")
                .forEach((body, cause) -> {
                    Reply reply = service.api().send("PUT", "/listeners/other", body);
                    assertThat(reply.status()).isBetween(400, 422);
                    assertThat(reply.body()).contains(cause);
                });
    }

    @Test
    void aConnectionShowsUnderItsTransport() {
        try (HostController controller = TcpWire.connect(address, HOST, NQN)) {
            controller.io().ok(Cmd.read(1, 0, 4096));

            assertThat(service.api().get("/connections").findValuesAsText("transport"))
                    .containsOnly("tcp");
            Wait.until("the meters have it").untilAsserted(() -> {
                Metrics metrics = service.metrics();
                assertThat(metrics.sum("nvmeof_transport_queues", "\"tcp\"")).isEqualTo(2);
                assertThat(metrics.sum("nvmeof_transport_connections", "\"tcp\""))
                        .isOne();
                assertThat(metrics.sum("nvmeof_transport_bytes_total", "\"tcp\"", "\"read\""))
                        .isGreaterThanOrEqualTo(4096);
                assertThat(metrics.sum("nvmeof_transport_commands_total", "\"rdma\""))
                        .isZero();
            });
        }
    }

    @Test
    void moreSilentConnectionsThanThereAreDescriptorsKeepOutNoHostAndNoOperator() {
        List<PduSocket> flood = Stream.generate(() -> new PduSocket(address, "127.0.0.1", PduSocket.Terms.PLAIN))
                .limit(DESCRIPTORS + 200)
                .toList();
        try (HostController controller = TcpWire.connect(address, HOST, NQN)) {
            service.api()
                    .put(
                            "/subsystems/" + NQN + "/namespaces/2",
                            Map.of(
                                    "backend",
                                    new Backend(
                                            "file",
                                            service.volumes().resolve("second").toString(),
                                            "1MiB")));
            controller.addIoQueue().ok(Cmd.read(2, 0, 512));
            controller.addIoQueue().ok(Cmd.read(1, 0, 512));
            service.management("/q/health").orThrow();
        } finally {
            flood.forEach(PduSocket::close);
        }
    }
}
