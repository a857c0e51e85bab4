package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** A host finds the same disks and paths after the kernel's target has stopped and this one has taken over. */
final class NvmetTakeoverIT extends GuestTest {
    private static final String IMPORT = "/config?format=nvmetcli";
    private static final String DRY_RUN = IMPORT + "&dryRun=true";

    private final KernelTarget nvmet = new KernelTarget(guest);
    private String address;
    private String nqn;

    @BeforeAll
    void addLink() {
        address = fabrics.softRoce().address();
    }

    /** The target withholds a disk from a host that knew another under the same subsystem and id. */
    @BeforeEach
    void nameSubsystem(TestInfo test) {
        nqn = "nqn.2026-01.io.nvmeof:" + test.getTestMethod().orElseThrow().getName();
    }

    @AfterEach
    void stopBothTargets() {
        host.disconnectAll();
        nvmet.clear();
        api.put("/config?force=true", Map.of("listeners", List.of(), "referrals", List.of(), "subsystems", List.of()));
    }

    @Test
    void mountedFileSystemsSurviveOnFilesAndADevice() {
        nvmet.addSubsystem(nqn, 1, address, Connect.PORT);
        nvmet.addNamespace(nqn, 1, fileIn(Disks.VOLUMES), "buffered_io=1");
        nvmet.addNamespace(nqn, 2, fileIn(volume("vfat", "mkfs.vfat -s 16")));
        nvmet.addNamespace(nqn, 8192, disks.memoryDevice(16, 512), "device_nguid=" + UUID.randomUUID());
        Controller controller = host.connect(Connect.to(address, nqn).with("--reconnect-delay=1"));
        List<String> hostDisks = Stream.of(1, 2, 8192).map(controller::disk).toList();
        hostDisks.forEach(disk -> guest.run("mkfs.ext4 -q -E nodiscard %s", disk));
        List<String> mounts = hostDisks.stream().map(disks::mount).toList();
        guest.run(
                "head -c 512K /dev/urandom >/run/lab/sample; for m in %s; do cp /run/lab/sample $m/before; done; sync",
                mounts);
        String identities = identities(hostDisks);

        ObjectNode saved = nvmet.save();
        assertRefused(saved, "namespaces[1].blockSize", "'vfat'", "blockdev --getss");
        namespace(saved, 1).put("blockSize", guest.run("blockdev --getss %s", hostDisks.get(1)));
        assertThat(api.put(DRY_RUN, saved).get("changes")).hasSize(6);
        ObjectNode byHand = saved.deepCopy();
        namespace(byHand, 2).withObjectProperty("device").remove("uuid");
        assertThat(api.put(DRY_RUN, byHand).get("warnings").toString()).contains("nvmetcli save");

        nvmet.clear();
        controller.awaitState("connecting");
        Job writing = guest.start("for m in %s; do cp /run/lab/sample $m/during; sync $m/during; done", mounts);
        JsonNode reply = api.put(IMPORT, saved);
        controller.awaitState("live");
        writing.await().orThrow();

        assertThat(reply.get("warnings")).singleElement().asString().contains("must be set again");
        assertThat(api.get("/connections").findValuesAsText("subsystemNqn")).containsExactly(nqn);
        assertThat(api.get("/config").findValuesAsText("blockSize")).containsExactly("4096", "512", "512");
        assertThat(identities(hostDisks)).isEqualTo(identities);
        guest.run("""
                echo 1 >/proc/sys/vm/drop_caches
                for m in %s; do cmp /run/lab/sample $m/before; cmp /run/lab/sample $m/during; umount $m; done
                for disk in %s; do e2fsck -fn $disk; done
                """, mounts, hostDisks);
        assertThat(host.tryConnect(Connect.to(address, nqn).as("nqn.2026-01.io.nvmeof:stranger"))
                        .succeeded())
                .isFalse();
    }

    @Test
    void aKeyThatNvmetHasMustBeStated() {
        String key = guest.run("nvme gen-dhchap-key --nqn=%s", Host.NQN);
        nvmet.addSubsystem(nqn, 1, address, Connect.PORT);
        guest.run("echo -n %s >/sys/kernel/config/nvmet/hosts/%s/dhchap_key", key, Host.NQN);

        ObjectNode saved = nvmet.save();
        assertRefused(saved, Host.NQN, "for a key that the file lacks");
        saved.withObject("/hosts/0/dhchap").put("key", key);
        takeOver(saved);

        assertThat(host.tryConnect(Connect.to(address, nqn)).succeeded()).isFalse();
    }

    @Test
    @Tag("long")
    void aBlockSizeIsThatOfNvmetOrMustBeStated() {
        nvmet.addSubsystem(nqn, 1, address, Connect.PORT);
        nvmet.addNamespace(nqn, 1, fileIn(volume("ext4", "mkfs.ext4 -q -b 1024 -O ^has_journal")));
        nvmet.addNamespace(nqn, 2, fileIn(volume("xfs", "mkfs.xfs -q -b size=2048")));
        nvmet.addNamespace(nqn, 3, disks.memoryDevice(1, 512), "buffered_io=1");
        String identities = identitiesOfThreeDisks();

        ObjectNode saved = nvmet.save();
        assertRefused(saved, "namespaces[2].blockSize", "buffered_io");
        namespace(saved, 2).put("blockSize", 4096);
        takeOver(saved);

        assertThat(api.get("/config").findValuesAsText("blockSize")).containsExactly("1024", "2048", "4096");
        assertThat(identitiesOfThreeDisks()).isEqualTo(identities);
    }

    @Test
    void aZonedDeviceIsRefused() {
        nvmet.addSubsystem(nqn, 1, address, Connect.PORT);
        nvmet.addNamespace(nqn, 1, disks.nullBlk("size=16", "zoned=1", "zone_size=4"));
        assertRefused(nvmet.save(), "zoned");
    }

    @Test
    void eachPortHasTheDiscoveryLogThatItHad() {
        nvmet.addSubsystem("one", 7, address, 4430);
        nvmet.addSubsystem("two", 3, address, 4431);
        nvmet.addReferral(3, 9, "192.0.2.9");
        List<List<String>> logs = List.of(discover(4430), discover(4431));
        assertThat(logs).extracting(List::size).containsExactly(2, 3);

        takeOver(nvmet.save());
        assertThat(List.of(discover(4430), discover(4431))).isEqualTo(logs);
    }

    private void takeOver(JsonNode saved) {
        nvmet.clear();
        api.put(IMPORT, saved);
        Wait.until(
                "the listeners listen",
                () -> !api.get("/listeners").findValuesAsText("state").contains("waiting"));
    }

    private void assertRefused(JsonNode saved, String... words) {
        Reply reply = api.send("PUT", DRY_RUN, saved);
        assertThat(reply.status()).as(reply.toString()).isEqualTo(400);
        assertThat(reply.json().get("detail").asText()).contains(words);
    }

    private static ObjectNode namespace(JsonNode saved, int index) {
        return (ObjectNode) saved.at("/subsystems/0/namespaces/" + index);
    }

    private List<String> discover(int port) {
        return host.discover(Connect.toDiscovery(address).port(port)).stream()
                .map(entry -> Stream.of("subtype", "subnqn", "portid", "traddr", "trsvcid")
                        .map(field -> entry.get(field).asText())
                        .toList()
                        .toString())
                .toList();
    }

    /** The new file system covers a tmpfs, which has other blocks and must not be taken for it. */
    private String volume(String name, String mkfs) {
        String folder = Disks.VOLUMES + "/" + name;
        guest.run(
                "modprobe loop; truncate --size=320M %1$s.img; " + mkfs + " %1$s.img\n"
                        + "mkdir %1$s; mount -t tmpfs covered %1$s; mount -o loop %1$s.img %1$s",
                folder);
        return folder;
    }

    private String fileIn(String folder) {
        String file = folder + "/from-nvmet";
        guest.run("truncate --size=8M %s", file);
        return file;
    }

    private String identitiesOfThreeDisks() {
        try (Controller controller = host.connect(address, nqn)) {
            return identities(Stream.of(1, 2, 3).map(controller::disk).toList());
        }
    }

    /** Without the command set's descriptor, which names no disk, and whose absence means the same NVM set. */
    private String identities(List<String> hostDisks) {
        return guest.run("""
                for disk in %s; do
                  nvme ns-descs $disk | grep -v ^csi
                  blockdev --getss --getsize64 $disk
                  cat /sys/block/${disk##*/}/{wwid,device/serial,device/model}
                done
                """, hostDisks);
    }
}
