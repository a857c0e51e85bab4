package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Edits;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Extent;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.ServiceLog;
import io.nvmeof.lab.Wait;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.reservation.ReservationType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the packaged service does when it is killed, and with what it finds when it starts. */
final class DurabilityIT {
    private static final int KILLS = Extent.fullOrBrief(6, 3);
    private static final int SUBSYSTEMS = 50;

    @TempDir
    Path folder;

    private LocalService service;

    @BeforeEach
    void makeService() {
        service = new LocalService(folder);
    }

    @AfterEach
    void end() {
        service.close();
    }

    @Test
    void aKillAtAnyPointLeavesTheOldStateOrTheNew() throws InterruptedException {
        Random random = new Random(20260101);
        AtomicInteger acknowledged = new AtomicInteger();
        service.start().api().put("/config", generation(0));
        List<String> identifiers = lastingIdentifiers();
        for (int kill = 0; kill < KILLS; kill++) {
            int first = acknowledged.get();
            Api api = service.api();
            CompletableFuture<Void> changes = CompletableFuture.runAsync(() -> {
                while (true) {
                    api.put("/config", generation(acknowledged.get() + 1));
                    acknowledged.incrementAndGet();
                }
            });
            Wait.until("changes are flowing", () -> acknowledged.get() > first || changes.isDone());
            Thread.sleep(random.nextInt(100));
            service.kill();
            assertThatThrownBy(changes::join).hasCauseInstanceOf(UncheckedIOException.class);

            JsonNode subsystems = service.start().api().get("/subsystems");
            int found = subsystems.at("/0/model").asInt();
            assertThat(found).isBetween(acknowledged.get(), acknowledged.get() + 1);
            assertThat(subsystems.findValuesAsText("model"))
                    .hasSize(SUBSYSTEMS + 1)
                    .containsOnly(Integer.toString(found));
            assertThat(subsystems.findValuesAsText("path"))
                    .containsExactly(service.volumes().resolve("disk" + found).toString());
            assertThat(subsystems.findValuesAsText("state")).containsOnly("available");
            assertThat(lastingIdentifiers()).isEqualTo(identifiers);
            acknowledged.set(found);
        }
    }

    /** Each generation changes every subsystem, and replaces one that has a file of its own. */
    private Map<String, Object> generation(int number) {
        List<Object> subsystems = new ArrayList<>();
        for (int i = 0; i <= SUBSYSTEMS; i++) {
            boolean last = i == SUBSYSTEMS;
            Backend backend = last
                    ? new Backend(
                            "file", service.volumes().resolve("disk" + number).toString(), "1MiB")
                    : Backend.nothing("1GiB");
            subsystems.add(Map.of(
                    "nqn", last ? "passing-" + number : "lasting-" + i,
                    "model", Integer.toString(number),
                    "namespaces", List.of(Map.of("nsid", 1, "backend", backend))));
        }
        return Map.of("subsystems", subsystems);
    }

    private List<String> lastingIdentifiers() {
        JsonNode config = service.api().get("/config");
        return Stream.of("serial", "uuid", "nguid")
                .flatMap(field -> config.findValuesAsText(field).stream().limit(SUBSYSTEMS))
                .toList();
    }

    @Test
    void aFirstStartMakesATokenAndLocksTheFolderAndADamagedStoreStopsTheNext() throws IOException {
        service.with("NVMEOF_API_TOKEN", "").start();
        Path tokenFile = service.stateFolder().resolve("api-token");
        String token = Files.readString(tokenFile).strip();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(tokenFile)))
                .isEqualTo("rw-------");
        service.api(token).put("/subsystems/kept", "{}");
        try (LocalService second = new LocalService(folder.resolve("second"))) {
            second.with("NVMEOF_STATE_DIR", service.stateFolder().toString());
            assertThat(ServiceLog.withoutSlowThreads(second.failToStart()))
                    .contains("locked by another process")
                    .doesNotContain("\tat ");
        }
        service.stop();
        assertThat(ServiceLog.withoutSlowThreads(service.log()))
                .contains("stopped in")
                .containsOnlyOnce("WARN")
                .contains("starts with no stored state")
                .doesNotContain("ERROR");
        assertThat(service.log()).doesNotContain(token);

        Path store = service.stateFolder().resolve("config.json");
        String damaged = Files.readString(store).replace("kept", "kelp");
        Files.writeString(store, damaged);
        assertThat(ServiceLog.withoutSlowThreads(service.failToStart()))
                .contains(store + " is damaged")
                .doesNotContain("\tat ");
        assertThat(store).hasContent(damaged);
        assertThat(tokenFile).hasContent(token);
    }

    @Test
    void aKillLosesNoNamespaceThatWasAddedToALargeConfiguration() {
        Crowd crowd = new Crowd(service.start(), "file", 200);
        crowd.apply();
        Map<String, String> acknowledged = new ConcurrentHashMap<>();
        Api api = service.api();
        CompletableFuture<Void> changes = CompletableFuture.runAsync(() -> {
            for (int nsid = 100; ; nsid++) {
                String path = "/subsystems/" + Crowd.nqn(nsid % crowd.subsystems()) + "/namespaces/" + nsid;
                var backend = new Backend(
                        "file", service.volumes().resolve("added-" + nsid).toString(), "64KiB");
                acknowledged.put(
                        path,
                        api.put(path, Map.of("backend", backend)).path("uuid").asText());
            }
        });
        Wait.until("changes are flowing", () -> acknowledged.size() > 25 || changes.isDone());
        service.kill();
        assertThatThrownBy(changes::join).hasCauseInstanceOf(UncheckedIOException.class);

        service.start();
        assertThat(acknowledged).hasSizeGreaterThan(25).allSatisfy((path, uuid) -> {
            JsonNode namespace = service.api().get(path);
            assertThat(namespace.path("uuid").asText()).isEqualTo(uuid);
            assertThat(namespace.at("/status/state").asText()).isEqualTo("available");
            assertThat(namespace.at("/status/created").asBoolean()).isTrue();
        });
    }

    @Test
    void reservationsAndKeysOutliveAKillAndUnreadableOnesKeepHostsOut() throws IOException {
        String subsystem = "/subsystems/s";
        String first = subsystem + "/namespaces/1";
        String second = subsystem + "/namespaces/2";
        service.start().api().export("s", Backend.nothing("1GiB"), Backend.nothing("1GiB"));
        service.api().put(subsystem + "/hosts/h", Map.of("dhchapKey", Edits.key(1)));
        JsonNode rotated = service.api().put(subsystem + "/hosts/h", Map.of("dhchapKey", Edits.key(2)));
        service.kill();
        List<Path> files = storeReservations("s");
        Files.writeString(files.get(1), "{}");

        Api api = service.start().api();
        assertThat(api.get(subsystem + "/hosts/h")).isEqualTo(rotated);
        for (String path : List.of(first, second)) {
            api.patch(path, Map.of("enabled", false));
            api.patch(path, Map.of("enabled", true));
        }
        assertThat(api.get(first).at("/status/reservations/type").asText()).isEqualTo("exclusive-access");
        assertThat(api.send("PATCH", first, Map.of("shared", true)).body()).contains("409", "reservation");
        assertThat(api.get(second).get("status").toString())
                .contains("unavailable", files.get(1).toString());
        Files.delete(files.get(1));
        Wait.until(
                "it is served",
                () -> api.get(second).at("/status/state").asText().equals("available"));
        api.delete(first);
        assertThat(files.getFirst()).doesNotExist();
    }

    /** Stands in for hosts, which need RDMA. */
    private List<Path> storeReservations(String nqn) throws IOException {
        UUID host = new UUID(1, 1);
        var state = new ReservationState(1, Map.of(host, 7L), ReservationType.EXCLUSIVE_ACCESS, host, true);
        List<Path> paths = new ArrayList<>();
        try (StateFolder stateFolder = StateFolder.open(service.stateFolder())) {
            ReservationFiles files = new ReservationFiles(stateFolder);
            for (NamespaceConfig namespace : new ConfigStore(stateFolder)
                    .load()
                    .orElseThrow()
                    .subsystem(nqn)
                    .namespaces()
                    .values()) {
                NamespaceKey key = new NamespaceKey(nqn, namespace.nsid());
                paths.add(files.fileOf(key, namespace.identifiers()));
                files.save(paths.getLast(), key, state);
            }
        }
        return paths;
    }

    @Test
    void oneConfigMapServesANodeThroughSwapsMistakesAndRestarts() throws IOException {
        Path map = Files.createDirectory(folder.resolve("map"));
        String common = """
                subsystems:
                  - nqn: node-${NODE_NAME}
                    namespaces: [{nsid: 1, backend: {type: memory, size: 1MiB}}]
                """;
        swap(map, Map.of("common.yaml", common));
        service.with("NVMEOF_CONFIG_FILE", map + "/common.yaml,optional:" + map + "/${NODE_NAME}.json");
        assertThat(service.with("NODE_NAME", "").failToStart()).contains("NODE_NAME is not set");

        Api api = service.with("NODE_NAME", "n1").start().api();
        String namespaces = "/subsystems/node-n1/namespaces";
        JsonNode first = api.get(namespaces + "/1");
        assertThat(first.at("/status/file").asText()).isEqualTo(map + "/common.yaml");
        assertThat(api.send("DELETE", namespaces + "/1", "").body()).contains("409", "common.yaml");
        api.put(namespaces + "/9", Map.of("backend", Backend.nothing("1GiB")));

        swap(map, Map.of("common.yaml", common, "n1.json", """
                {"subsystems": [{"nqn": "node-n1", "namespaces": [{"nsid": 2, "backend": {"type": "null", "size": "1G"}}]}]}"""));
        Wait.until("the node's own file is applied", () -> api.get(namespaces).size() == 3);

        swap(map, Map.of("common.yaml", common + "    alowAnyHost: true\n"));
        Wait.until("the mistake is reported", () -> service.metrics().sum("nvmeof_config_file_refused") == 1);
        service.kill();
        service.start();
        assertThat(service.management("/q/health/ready").orThrow().body()).contains("alowAnyHost");
        assertThat(service.api().get(namespaces)).hasSize(3);

        swap(map, Map.of("common.yaml", common));
        Wait.until(
                "the node's own disk has gone",
                () -> service.api().get(namespaces).size() == 2);
        assertThat(service.api().get(namespaces + "/1")).isEqualTo(first);
        assertThat(service.api().get(namespaces).findValuesAsText("nsid")).containsExactly("1", "9");
    }

    /** Updates a folder as the kubelet does: the files are links into {@code ..data}, which is swapped. */
    private static void swap(Path map, Map<String, String> files) throws IOException {
        Path data = Files.createTempDirectory(map, "..");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(data.resolve(file.getKey()), file.getValue());
        }
        Files.move(
                Files.createSymbolicLink(map.resolve("..next"), data),
                map.resolve("..data"),
                StandardCopyOption.ATOMIC_MOVE);
        for (String name : files.keySet()) {
            if (!Files.isSymbolicLink(map.resolve(name))) {
                Files.createSymbolicLink(map.resolve(name), Path.of("..data", name));
            }
        }
    }
}
