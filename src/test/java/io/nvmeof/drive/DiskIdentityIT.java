package io.nvmeof.drive;

import static io.nvmeof.lab.Passthru.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the Linux host gets when an operator moves, replaces, restores or reopens what is behind its disks. */
class DiskIdentityIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:identity";
    private static final int NAMESPACE_NOT_READY = 0x082;
    private static final int WRITE_FAULT = 0x280;

    private Controller controller;
    private int lastNsid;

    @BeforeAll
    void connect() {
        Link link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
        api.export(NQN);
        controller = host.connect(Connect.to(link.address(), NQN).patient());
    }

    @Test
    void aSavedDocumentBringsBackTheDataOrNothing() {
        Backend file = Backend.newFile("saved", "4MiB");
        int nsid = export(file);
        write(nsid, "kept");
        JsonNode saved = api.get("/config");
        api.delete(namespace(nsid));
        Wait.until("the host has dropped the disk", () -> !controller.disks().containsKey(nsid));
        guest.run("mv %1$s %1$s.away", file.path());

        assertThat(api.send("PUT", "/config", saved).toString()).contains("409", "no blank disk");

        guest.run("test ! -e %1$s; mv %1$s.away %1$s", file.path());
        api.put("/config", saved);
        assertThat(read(nsid)).isEqualTo("kept");
    }

    @Test
    void aBackupThatIsPutInPlaceIsServedOnlyOnceItIsAdopted() {
        Backend file = Backend.newFile("restored", "4MiB");
        int nsid = export(file);
        write(nsid, "then");
        guest.run("cp %1$s %1$s.backup", file.path());
        write(nsid, "last");

        guest.run("mv %1$s %1$s.old; cp %1$s.backup %1$s", file.path());

        Wait.until("it is unavailable", () -> reason(nsid).contains("is now another disk"));
        assertThat(flush(nsid)).isEqualTo(NAMESPACE_NOT_READY);
        api.post(namespace(nsid) + "/adopt");
        assertThat(read(nsid)).isEqualTo("then");
        assertThat(guest.run("head -c 4 %s.old", file.path())).isEqualTo("last");
    }

    @Test
    void aMountedFileSystemRidesThroughAReopen() {
        int nsid = export(Backend.newFile("mounted", "16MiB"));
        String disk = controller.disk(nsid);
        guest.run("mkfs.ext4 -q %s", disk);
        String folder = disks.mount(disk);
        KernelLog log = host.markKernelLog();
        String writing = """
                cd %s
                until [ -e stop ]; do head -c 64k /dev/urandom >data; sync data; echo >>rounds; done
                """;

        try (Job writer = guest.start(writing, folder)) {
            for (int i = 0; i < 3; i++) {
                Wait.until(
                        "the host writes",
                        () -> guest.attempt("rm %s/rounds", folder).succeeded());
                api.post(namespace(nsid) + "/reopen");
            }
            guest.run("touch %s/stop", folder);
            assertThat(writer.await().status()).isZero();
        }

        guest.run("umount %s; e2fsck -fn %s", folder, disk);
        assertThat(controller.disk(nsid)).isEqualTo(disk);
        assertThat(log.text()).doesNotContain("I/O error");
    }

    @Test
    void aReadOnlyDeviceIsAWriteProtectedDisk() {
        String device = guest.run("modprobe loop; losetup --read-only --find --show %s", disks.randomFile("image", 1));
        int nsid = export(Backend.device(device));

        assertThat(guest.run("blockdev --getro %s", controller.disk(nsid))).isEqualTo("1");
        assertThat(api.get(namespace(nsid)).at("/status/warning").asText()).contains("write-protected");
        guest.run("cmp %s %s", controller.disk(nsid), device);
    }

    /** One crash for all, as a start is dear here. */
    @Test
    @Tag("long")
    void aCrashForgetsNoFailedSyncNoFileAndNoMount() {
        int failed = exportWithAFailedSync();
        String plain = Disks.VOLUMES + "/plain";
        guest.run("mkdir %1$s; mount -t ramfs no-attributes %1$s", plain);
        int steady = export(Backend.newFile("plain/steady", "1MiB"));
        List<Integer> swapped =
                List.of(export(Backend.newFile("plain/a", "1MiB")), export(Backend.newFile("plain/b", "1MiB")));
        write(steady, "same");
        write(swapped.getFirst(), "mine");
        String mount = disks.ext4Volume(disks.memoryDevice(10, 512));
        int hidden = export(new Backend("file", mount + "/disk", "1MiB"));
        api.delete(namespace(hidden));
        String swap = "cd %s; mv a t; mv b a; mv t b";

        service.kill();
        guest.run(swap + "; umount %s", plain, mount);
        service.start();
        controller.awaitState("live");

        assertThat(read(steady)).isEqualTo("same");
        assertThat(swapped).allMatch(nsid -> flush(nsid) == NAMESPACE_NOT_READY);
        guest.run(swap, plain);
        Wait.until(
                "both are back",
                () -> swapped.stream().allMatch(nsid -> reason(nsid).isEmpty()));
        assertThat(read(swapped.getFirst())).isEqualTo("mine");

        assertThat(api.send("PUT", namespace(hidden), Map.of("backend", new Backend("file", mount + "/disk", "1MiB")))
                        .toString())
                .contains("409", "is not mounted");
        assertThat(guest.run("ls %s", mount)).isEmpty();

        assertThat(flush(failed)).isEqualTo(WRITE_FAULT);
        api.post(namespace(failed) + "/reopen");
        Wait.until("a flush succeeds", () -> flush(failed) == 0);
    }

    private int exportWithAFailedSync() {
        String linear = "linear " + disks.memoryDevice(4, 512) + " 0";
        Mapping device = disks.map(4, linear);
        int nsid = export(Backend.device(device.path()));
        device.reload(4, "error");
        String write = "nvme write %s --force-unit-access --data-size=512 --data=/dev/urandom";
        assertThat(status(guest.attempt(write, controller.disk(nsid)))).isEqualTo(WRITE_FAULT);
        device.reload(4, linear);
        return nsid;
    }

    private int export(Backend backend) {
        api.put(namespace(++lastNsid), Map.of("backend", backend, "blockSize", 512));
        controller.disk(lastNsid);
        return lastNsid;
    }

    private static String namespace(int nsid) {
        return "/subsystems/" + NQN + "/namespaces/" + nsid;
    }

    private String reason(int nsid) {
        return api.get(namespace(nsid)).at("/status/reason").asText();
    }

    private void write(int nsid, String word) {
        guest.run("printf %s | dd of=%s conv=sync,fsync oflag=direct status=none", word, controller.disk(nsid));
    }

    private String read(int nsid) {
        return guest.run("dd if=%s count=1 iflag=direct status=none | tr -d '\\0'", controller.disk(nsid));
    }

    private int flush(int nsid) {
        return status(guest.attempt("nvme flush %s --namespace-id=%s", controller.disk(nsid), nsid));
    }
}
