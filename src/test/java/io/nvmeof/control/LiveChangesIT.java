package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Metrics;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Changes to the configuration, as a connected Linux host and real block devices meet them. */
final class LiveChangesIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:changes";
    private static final String SUBSYSTEM = "/subsystems/" + NQN;

    private Link link;

    @BeforeAll
    void listen() {
        link = fabrics.softRoce();
        api.listen("main", link.address(), Connect.PORT);
    }

    @AfterEach
    void removeSubsystem() {
        host.disconnectAll();
        api.delete(SUBSYSTEM + "?purge=true");
    }

    private Connect connect() {
        return Connect.to(link.address(), NQN).patient().with("--reconnect-delay=1");
    }

    @Test
    void aWholeConfigurationUnderLoadDisturbsOnlyWhatChanges() {
        api.export(NQN, Backend.newFile("steady", "8MiB"), Backend.newFile("moving", "4MiB"));
        Controller controller = host.connect(connect());
        String steady = controller.disk(1);
        guest.run("echo -n marker | dd of=%s conv=fsync", controller.disk(2));
        JsonNode connection = api.get("/connections").get(0);
        KernelLog log = host.markKernelLog();

        try (Fio.Run load = fio.startVerifying(steady, "--iodepth=4")) {
            JsonNode config = api.get("/config");
            assertThat(api.put("/config", config).get("changes")).isEmpty();
            ObjectNode moved = (ObjectNode) config.at("/subsystems/0/namespaces/1");
            moved.put("nsid", 7).remove(List.of("uuid", "nguid"));
            ((ObjectNode) moved.get("backend")).put("size", "6MiB");
            assertThat(api.put("/config", config).get("changes")).hasSize(2);
            api.patch(SUBSYSTEM + "/namespaces/1", Map.of("backend", Map.of("size", "12MiB")));
            Wait.until("the host sees the growth", () -> size(steady) == 12 << 20);

            assertThat(guest.run("head -c 6 %s", controller.disk(7))).isEqualTo("marker");
            assertThat(size(controller.disk(7))).isEqualTo(6 << 20);
            fio.awaitProgress(steady);
            load.stop();
        }
        assertThat(log.trouble()).isEmpty();
        JsonNode after = api.get("/connections/" + connection.get("id"));
        assertThat(after.get("localAddress").asText()).isEqualTo(link.address());
        assertThat(after.get("device").asText()).isEqualTo(link.device());
        assertThat(after.get("state").asText()).isEqualTo("live");
        assertThat(after.get("queues").asText()).isEqualTo(controller.attribute("queue_count"));
        assertMetersAgreeWithTheHost(steady, after);
    }

    private void assertMetersAgreeWithTheHost(String disk, JsonNode connection) {
        String[] stat = guest.run("cat /sys/block/$(basename %s)/stat", disk).split("\\s+", -1);
        String[] writes = {"nsid=\"1\"", "operation=\"write\""};
        Metrics metrics = service.metrics();
        double commands = Double.parseDouble(stat[4]);
        assertThat(metrics.sum("nvmeof_namespace_commands_total", writes))
                .isPositive()
                .isEqualTo(commands);
        assertThat(metrics.sum("nvmeof_namespace_bytes_total", writes)).isEqualTo(Double.parseDouble(stat[6]) * 512);
        assertThat(metrics.sum("nvmeof_namespace_latency_seconds_bucket", writes[0], writes[1], "le=\"+Inf\""))
                .isEqualTo(commands);
        assertThat(metrics.sum("nvmeof_namespace_phase_seconds_total", "phase=\"storage\""))
                .isPositive();
        assertThat(metrics.samples("nvmeof_namespace_commands_total", "nsid=\"2\""))
                .isEmpty();
        assertThat(metrics.samples("nvmeof_port_errors_total", link.device())).isNotEmpty();
        assertThat(connection.at("/io/writtenBytes").asDouble()).isGreaterThan(Double.parseDouble(stat[6]) * 512);
    }

    private long size(String disk) {
        return Long.parseLong(guest.run("blockdev --getsize64 %s", disk));
    }

    @Test
    void aDroppedHostReturnsAndOneTakenOffTheListDoesNot() {
        api.put(SUBSYSTEM, Map.of("hosts", List.of(Host.NQN)));
        Controller controller = host.connect(connect());
        String id = api.get("/connections").at("/0/id").asText();

        api.delete("/connections/" + id);
        Wait.until(
                "the host is back on a new connection",
                () -> !api.get("/connections").at("/0/id").asText(id).equals(id));
        controller.awaitState("live");

        api.delete(SUBSYSTEM + "/hosts/" + Host.NQN);
        Wait.until("the host has given up", () -> host.controllers().isEmpty());
        assertThat(api.get("/connections")).isEmpty();
        assertThat(api.get("/events")).anySatisfy(event -> {
            assertThat(event.get("type").asText()).isEqualTo("connect_refused");
            assertThat(event.at("/details/hostNqn").asText()).isEqualTo(Host.NQN);
            assertThat(event.get("reason").asText()).isNotBlank();
        });
        assertThat(service.metrics().text()).doesNotContain(Host.NQN);
    }

    @Test
    void aDeviceSetsTheBlockSizeAndIsSharedOnlyByReaders() {
        String device = disks.memoryDevice(16, 4096);
        api.put(SUBSYSTEM, Map.of("allowAnyHost", true));
        Backend backend = Backend.device(device);

        assertThat(putNamespace(1, Map.of("backend", backend, "blockSize", 512))
                        .json()
                        .get("field")
                        .asText())
                .isEqualTo("blockSize");
        assertThat(putNamespace(1, Map.of("backend", Backend.file(device))).status())
                .isEqualTo(400);
        assertThat(putNamespace(1, Map.of("backend", backend))
                        .json()
                        .get("blockSize")
                        .asInt())
                .isEqualTo(4096);
        guest.run("mknod %s b $(stat --format='%%Hr %%Lr' %s)", Disks.VOLUMES + "/alias", device);
        assertThat(putNamespace(2, Map.of("backend", Backend.device(Disks.VOLUMES + "/alias")))
                        .body())
                .contains("409", "namespace 1");
        for (int nsid : List.of(1, 2)) {
            Reply reply = putNamespace(nsid, Map.of("backend", backend, "readOnly", true));
            assertThat(reply.json().at("/status/state").asText()).isEqualTo("available");
        }

        api.put(SUBSYSTEM, Map.of("namespaces", List.of()));
        guest.run("mkfs.ext4 -q %s", device);
        disks.mount(device);
        assertThat(putNamespace(1, Map.of("backend", backend)).body()).contains("409", "mounted");
    }

    private Reply putNamespace(int nsid, Object body) {
        return api.send("PUT", SUBSYSTEM + "/namespaces/" + nsid, body);
    }

    @Test
    void aSuspendedDiskHoldsUpNoOtherChangeAndItsGrowthIsNoticed() {
        String under = disks.memoryDevice(16, 512);
        guest.run("dmsetup create slow --table %s; dmsetup mknodes", "0 16384 linear " + under + " 0");
        api.export(NQN, Backend.device("/dev/mapper/slow"));
        String disk = host.connect(connect()).disk(1);
        guest.run("dmsetup load slow --table %s; dmsetup resume slow", "0 32768 linear " + under + " 0");
        Wait.until("the host sees the growth", () -> size(disk) == 16 << 20);

        guest.run("dmsetup suspend slow");
        CompletableFuture<Void> deletion;
        try (Job stuck = guest.start("dd if=/dev/zero of=%s bs=4k count=1 oflag=direct", disk)) {
            Wait.until(
                    "the write is in the target",
                    () -> service.metrics().sum("nvmeof_buffer_pool_used_bytes") > 0
                            || !guest.run("awk '{print $2}' /sys/block/$(basename %s)/inflight", disk)
                                    .equals("0"));
            deletion = CompletableFuture.runAsync(() -> api.delete(SUBSYSTEM + "/namespaces/1"));
            Wait.until(
                    "the deletion is stored",
                    () -> api.get(SUBSYSTEM + "/namespaces").isEmpty());

            assertThat(putNamespace(2, Map.of("backend", Backend.memory("1MiB")))
                            .status())
                    .isEqualTo(201);
            assertThat(service.health("live").status()).isEqualTo(200);
            guest.run("dmsetup resume slow");
            stuck.await();
        }
        deletion.join();
        Wait.until(
                "the target has let go",
                () -> guest.attempt("dmsetup remove slow").succeeded());
    }

    @Test
    void aFullDiskFailsTheRequestAndChangesNothing() {
        api.export(NQN, Backend.newFile("kept", "1MiB"));
        JsonNode before = api.get("/config");
        guest.run("mount -t tmpfs -o size=4k full %1$s; head -c 4096 /dev/zero >%1$s/filler", service.stateFolder());
        Reply reply;
        try {
            reply = api.send(
                    "PUT",
                    SUBSYSTEM,
                    Map.of(
                            "namespaces",
                            List.of(
                                    Map.of("nsid", 1, "backend", Backend.newFile("kept", "2MiB")),
                                    Map.of("nsid", 2, "backend", Backend.newFile("unborn", "1MiB")))));
        } finally {
            guest.run("umount %s", service.stateFolder());
        }
        assertThat(reply.status()).isEqualTo(507);
        assertThat(reply.body()).contains("No space left");
        assertThat(api.get("/config")).isEqualTo(before);
        assertThat(guest.run("cd %s; test ! -e unborn; stat --format=%%s kept", Disks.VOLUMES))
                .isEqualTo("1048576");
    }
}
