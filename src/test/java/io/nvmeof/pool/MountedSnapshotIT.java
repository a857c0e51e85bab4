package io.nvmeof.pool;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The Linux host keeps a file system on a volume, and a snapshot is taken under it. */
class MountedSnapshotIT extends GuestTest {
    private static final String LOAD = """
            cd %s
            for ((i = 1; ; i++)); do
              seq "$i" "$((i + 5000))" >"f$i"
              [ $((i %% 2)) = 0 ] || continue
              sync "f$i" .
              echo "$i"
            done
            """;

    private Link link;

    @BeforeAll
    void listen() {
        link = fabrics.softRoce();
        api.listen("rdma", link.address(), Connect.PORT);
    }

    @Test
    void onXfsWhoseFilesShareTheirBlocks() {
        String folder = Disks.VOLUMES + "/xfs";
        guest.run("mkfs.xfs -q -K %1$s; mkdir %2$s; mount %1$s %2$s", disks.memoryDevice(320, 512), folder);
        snapshotAndCheck(
                "xfs",
                folder,
                snapshot -> assertThat(guest.run("filefrag -v %s", snapshot)).contains("shared"));
    }

    @Test
    void onExt4WhichHasNoClones() {
        snapshotAndCheck(
                "ext4",
                disks.ext4Volume(disks.memoryDevice(160, 512)),
                snapshot -> assertThat(guest.run("filefrag -v %s", snapshot)).doesNotContain("shared"));
    }

    private void snapshotAndCheck(String name, String folder, Consumer<String> checkFile) {
        String volume = "/volumes/" + name;
        api.put("/pools/" + name, Map.of("path", folder));
        api.put(volume, Map.of("pool", name, "size", "32MiB"));
        List<String> synced;
        try (Controller controller = serve(name)) {
            String disk = controller.disk(1);
            guest.run("mkfs.ext4 -q -E nodiscard %s", disk);
            String mount = disks.mount(disk);
            try (Job load = guest.start(LOAD, mount)) {
                Wait.until("files are synced", () -> load.out().lines().count() > 5);
                synced =
                        load.out().lines().limit(load.out().lines().count() - 1).toList();

                api.put(volume + "/snapshots/s", Map.of());

                checkFile.accept(awaitReady(volume + "/snapshots/s").get("path").asText());
                long before = load.out().lines().count();
                Wait.until("the load goes on", () -> load.out().lines().count() > before);
            }
            Wait.until(
                    "it is unmounted", () -> guest.attempt("umount %s", mount).status() == 0);
        }
        api.put(volume + "-clone", Map.of("source", Map.of("volume", name, "snapshot", "s")));
        awaitReady(volume + "-clone");
        api.delete("/subsystems/" + name);
        api.delete(volume + "?force=true");

        try (Controller controller = serve(name + "-clone")) {
            String disk = controller.disk(1);
            // Mounting replays the journal, as after a power cut.
            String mount = disks.mount(disk);
            guest.run(
                    "for i in %2$s; do seq $i $((i + 5000)) | cmp - %1$s/f$i; done; umount %1$s; e2fsck -fn %3$s",
                    mount, synced, disk);
        }
        api.delete("/subsystems/" + name + "-clone");
        api.delete(volume + "-clone");
        api.delete("/pools/" + name);
    }

    private Controller serve(String volume) {
        api.put(
                "/subsystems/" + volume,
                Map.of(
                        "allowAnyHost",
                        true,
                        "namespaces",
                        List.of(Map.of("nsid", 1, "backend", Map.of("type", "volume", "volume", volume)))));
        return host.connect(link.address(), volume);
    }

    private JsonNode awaitReady(String path) {
        return Wait.until(path + " is ready")
                .until(
                        () -> api.get(path).get("status"),
                        status -> status.get("state").asText().equals("ready"));
    }
}
