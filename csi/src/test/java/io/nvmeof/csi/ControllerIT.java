package io.nvmeof.csi;

import static io.grpc.Status.Code.ABORTED;
import static io.grpc.Status.Code.ALREADY_EXISTS;
import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.Driver.BLOCK;
import static io.nvmeof.csi.Driver.EXT4;
import static io.nvmeof.csi.Driver.MIB;
import static io.nvmeof.csi.Driver.assertRefused;
import static io.nvmeof.csi.Driver.claim;
import static io.nvmeof.csi.Driver.reference;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.csi.api.HostKeys;
import io.nvmeof.csi.api.NodeId;
import io.nvmeof.csi.api.Zones;
import io.nvmeof.csi.v1.CapacityRequest;
import io.nvmeof.csi.v1.ContentSource;
import io.nvmeof.csi.v1.CreateVolumeRequest;
import io.nvmeof.csi.v1.ListRequest;
import io.nvmeof.csi.v1.Snapshot;
import io.nvmeof.csi.v1.SnapshotReply;
import io.nvmeof.csi.v1.Volume;
import io.nvmeof.csi.v1.VolumeCapability;
import io.nvmeof.csi.v1.VolumeList;
import io.nvmeof.csi.v1.VolumeReply;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The controller's calls against two real targets, in two zones. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ControllerIT {
    private static final String ONE = NodeId.of("one", HostKeys.newSecret()).toString();
    private static final String TWO = NodeId.of("two", HostKeys.newSecret()).toString();

    private LocalService east;
    private LocalService west;
    private LocalController process;
    private Driver driver;
    private int eastPort;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        Path fast = Files.createDirectory(folder.resolve("fast"));
        east = new LocalService(folder.resolve("east")).start();
        west = new LocalService(folder.resolve("west"))
                .with("NVMEOF_STORAGE_ROOTS", fast.toString())
                .start();
        eastPort = east.listen("main").getPort();
        west.listen("main");
        west.api().put("/pools/fast", Map.of("path", fast.toString()));
        process = new LocalController(
                folder, LocalService.TOKEN, Map.of("east@a", east.address(), "west@b", west.address()));
        driver = process.driver;
    }

    @AfterAll
    void stop() {
        process.close();
        east.close();
        west.close();
    }

    @AfterEach
    void deletingWhatIsListedLeavesNothing() {
        driver.controller.listVolumes(ListRequest.getDefaultInstance()).getEntriesList().stream()
                .map(VolumeReply::getVolume)
                .forEach(volume -> {
                    driver.detach(volume, "");
                    driver.delete(volume);
                    driver.delete(volume);
                });
        for (SnapshotReply entry : driver.controller
                .listSnapshots(ListRequest.getDefaultInstance())
                .getEntriesList()) {
            var _ = driver.controller.deleteSnapshot(
                    reference(entry.getSnapshot().getSnapshotId()));
        }
        for (LocalService target : List.of(east, west)) {
            assertThat(target.api().get("/volumes")).isEmpty();
            assertThat(target.api().get("/subsystems")).isEmpty();
        }
    }

    private static CreateVolumeRequest.Builder in(String zone, String name) {
        return claim(name, MIB, "tcp")
                .setAccessibilityRequirements(
                        CreateVolumeRequest.Requirement.newBuilder().addRequisite(Zones.topologyOf(zone)));
    }

    @Test
    void aTargetIsPickedByPoolZoneTransportAndRoom() {
        assertThat(driver.create(claim("a", 1, "tcp").putParameters("pool", "fast"))
                        .getVolumeId())
                .isEqualTo("west/csi-v-a");
        Volume zoned = driver.create(in("a", "b"));
        assertThat(zoned.getVolumeId()).isEqualTo("east/csi-v-b");
        assertThat(zoned.getAccessibleTopologyList()).containsExactly(Zones.topologyOf("a"));
        assertThat(driver.create(in("c", "c").putParameters("crossZone", " True"))
                        .getAccessibleTopologyList())
                .isEmpty();

        assertRefused(
                () -> driver.create(in("a", "d").putParameters("pool", "fast")),
                RESOURCE_EXHAUSTED,
                "in the zones [a]");
        assertRefused(() -> driver.create(claim("d", MIB, "rdma")), RESOURCE_EXHAUSTED, "a listener for rdma");
        east.api().put("/drain", "");
        assertRefused(() -> driver.create(in("a", "d")), RESOURCE_EXHAUSTED, "not drained");
        east.api().delete("/drain");
        assertRefused(() -> driver.create(claim("d", 1L << 55, "tcp")), RESOURCE_EXHAUSTED, "bytes free");
        assertRefused(
                () -> driver.create(claim("d", MIB, "tcp").putParameters("transport", "tcp")),
                INVALID_ARGUMENT,
                "'transport' is unknown");
        assertRefused(
                () -> driver.create(claim("d", MIB, "tcp")
                        .addVolumeCapabilities(Driver.mounted("xfs", VolumeCapability.Mode.MULTI_NODE_MULTI_WRITER))),
                INVALID_ARGUMENT,
                "volumeMode: Block");

        long free = driver.controller
                .getCapacity(CapacityRequest.newBuilder()
                        .putParameters("transports", "tcp")
                        .setAccessibleTopology(Zones.topologyOf("a"))
                        .build())
                .getAvailableCapacity();
        assertThat(free)
                .isPositive()
                .isLessThanOrEqualTo(east.api()
                        .get("/pools/default")
                        .at("/status/capacityBytes")
                        .asLong());
        assertThat(Stream.of("e", "f", "g", "h")
                        .map(name -> driver.create(claim(name, free / 4, "tcp"))
                                .getVolumeId()
                                .substring(0, 4)))
                .contains("east", "west");
    }

    @Test
    void everyCallCanBeRepeatedAlsoByANewProcess() {
        String name = "Claim/with any\ttext";
        Volume volume = driver.create(claim(name, 3 * MIB - 1, "tcp"));
        Map<String, String> context = driver.attach(volume, ONE, EXT4);
        Snapshot snapshot = driver.snapshot("s", volume);
        assertThat(process.log()).doesNotContain("DHHC", LocalService.TOKEN);
        process.kill();

        process.start();

        assertThat(driver.create(claim(name, 3 * MIB - 1, "tcp"))).isEqualTo(volume);
        assertThat(driver.attach(volume, ONE, EXT4)).isEqualTo(context);
        assertThat(driver.snapshot("s", volume)).isEqualTo(snapshot);
        assertThat(List.of(driver.expand(volume, 5 * MIB), driver.expand(volume, 5 * MIB), driver.expand(volume, MIB)))
                .containsOnly(5 * MIB);
        assertRefused(() -> driver.create(claim(name, 9 * MIB, "tcp")), ALREADY_EXISTS, "another size");
    }

    @Test
    void onlyThePublishedNodeIsLetInAndWithAKeyThatIsNowhereInTheReply() {
        Volume volume = driver.create(in("a", "a"));

        Map<String, String> context = driver.attach(volume, ONE, EXT4);

        JsonNode subsystem = east.api().get("/subsystems").get(0);
        assertThat(subsystem.get("allowAnyHost").asBoolean()).isFalse();
        assertThat(subsystem.get("hosts")).singleElement().satisfies(host -> {
            assertThat(host.get("hostNqn").asText()).isEqualTo(context.get("hostNqn"));
            assertThat(host.at("/status/hasKey").asBoolean()).isTrue();
        });
        assertThat(context).containsEntry("paths", "tcp/127.0.0.1/" + eastPort).containsEntry("blank", "true");
        assertThat(context.toString()).doesNotContain("DHHC");
        assertRefused(() -> driver.attach(volume, TWO, EXT4), FAILED_PRECONDITION, "still published");
        assertRefused(() -> driver.delete(volume), FAILED_PRECONDITION, "in use");
        driver.detach(volume, TWO);
        assertThat(east.api().get("/subsystems")).hasSize(1);

        driver.detach(volume, ONE);
        driver.detach(volume, ONE);

        assertThat(east.api().get("/subsystems")).isEmpty();
        assertThat(driver.attach(volume, ONE, EXT4).get("hostNqn")).isNotEqualTo(context.get("hostNqn"));
    }

    @Test
    void severalNodesShareABlockVolumeAndEachKeepsItsKey() {
        VolumeCapability shared = Driver.block(VolumeCapability.Mode.MULTI_NODE_MULTI_WRITER);
        Volume volume = driver.create(in("a", "a"));
        Map<String, String> first = driver.attach(volume, ONE, shared);

        assertThat(driver.attach(volume, TWO, shared).get("uuid")).isEqualTo(first.get("uuid"));

        assertThat(east.api().get("/subsystems").findValuesAsText("hasControllerKey"))
                .containsExactly("true", "true");
        assertRefused(() -> driver.attach(volume, ONE, BLOCK), ALREADY_EXISTS, "another mode");
        driver.detach(volume, TWO);
        assertThat(east.api().get("/subsystems").findValuesAsText("hostNqn")).containsExactly(first.get("hostNqn"));
    }

    @Test
    void aSnapshotOutlivesItsVolumeAndIsRestoredWithItsData() {
        Volume volume = driver.create(in("a", "a"));
        String data = "x".repeat(16 << 10);
        east.api().send("PUT", "/volumes/csi-v-a/data", data).orThrow();
        Snapshot snapshot = driver.snapshot("s", volume);
        Volume clone = driver.create(claim("b", 0, "tcp")
                .setVolumeContentSource(ContentSource.newBuilder().setVolume(reference(volume.getVolumeId()))));
        driver.delete(volume);

        ContentSource.Builder source = ContentSource.newBuilder().setSnapshot(reference(snapshot.getSnapshotId()));
        Volume restored = driver.create(claim("c", 2 * MIB, "tcp").setVolumeContentSource(source));

        assertThat(List.of(clone.getCapacityBytes(), restored.getCapacityBytes()))
                .containsExactly(MIB, 2 * MIB);
        assertThat(Stream.of("b", "c")
                        .map(name -> east.api()
                                .send("GET", "/volumes/csi-v-" + name + "/data", "")
                                .body()
                                .startsWith(data + "\0")))
                .containsOnly(true);
        assertThat(driver.attach(restored, ONE, EXT4)).containsEntry("blank", "false");
        assertRefused(
                () -> driver.create(in("b", "d").setVolumeContentSource(source)),
                RESOURCE_EXHAUSTED,
                "stays on its source's target");
        VolumeList page = driver.controller.listVolumes(
                ListRequest.newBuilder().setMaxEntries(1).build());
        assertThat(driver.controller
                        .listVolumes(ListRequest.newBuilder()
                                .setStartingToken(page.getNextToken())
                                .build())
                        .getEntries(0)
                        .getVolume()
                        .getVolumeId())
                .isEqualTo(restored.getVolumeId());
    }

    @Test
    void aVolumeThatTheDriverDidNotMakeIsNotItsToTakeOrDelete() {
        east.api().put("/volumes/csi-v-a", Map.of("size", MIB));

        assertRefused(() -> driver.create(in("a", "a")), ABORTED, "exists");
        driver.delete(Volume.newBuilder().setVolumeId("east/csi-v-a").build());

        assertThat(east.api().get("/volumes")).hasSize(1);
        east.api().delete("/volumes/csi-v-a");
    }

    @Test
    void nothingCountsAsFencedDeletedOrAbsentWhileItsTargetIsAway() {
        Volume volume = driver.create(in("a", "a"));
        driver.attach(volume, ONE, EXT4);
        east.with("QUARKUS_HTTP_PORT", Integer.toString(east.address().getPort()));
        URI address = east.address();
        east.kill();

        assertRefused(() -> driver.detach(volume, ONE), UNAVAILABLE, "does not answer");
        assertRefused(() -> driver.delete(volume), UNAVAILABLE, "does not answer");
        assertRefused(() -> driver.create(claim("a", MIB, "tcp")), UNAVAILABLE, "waiting for the target east");
        assertRefused(
                () -> driver.delete(
                        Volume.newBuilder().setVolumeId("north/csi-v-a").build()),
                UNAVAILABLE,
                "is not running");

        assertThat(east.start().address()).isEqualTo(address);
        assertThat(driver.create(claim("a", MIB, "tcp"))).isEqualTo(volume);
    }
}
