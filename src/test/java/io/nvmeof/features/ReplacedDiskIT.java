package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Namespace 1 comes to name another disk while the Linux host has the old one open. Namespace 2 stays as it is. */
class ReplacedDiskIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:replaced";
    private static final String SUBSYSTEM = "/subsystems/" + NQN;
    private static final String GO = Disks.VOLUMES + "/go";

    /** What Linux makes of that status. */
    private static final String INVALID_NAMESPACE = "Operation not supported";

    private Link link;
    private Controller controller;
    private String newFile;
    private String newContent;

    @BeforeEach
    void connect() {
        link = fabrics.softRoce();
        api.listen("main", link.address(), Connect.PORT);
        api.export(NQN, Backend.newFile("old", "1MiB"), Backend.newFile("kept", "1MiB"));
        newFile = disks.randomFile("new", 1);
        newContent = checksum(newFile);
        controller = connect(Connect.PORT);
    }

    @AfterEach
    void resetLab() {
        lab.reset();
    }

    private Controller connect(int port) {
        return host.connect(Connect.to(link.address(), NQN).port(port).patient().with("--reconnect-delay=1"));
    }

    private String checksum(String path) {
        return guest.run("cksum <%s", path);
    }

    private void replace() {
        api.delete(SUBSYSTEM + "/namespaces/1");
        api.put(SUBSYSTEM + "/namespaces/1", Map.of("backend", Backend.file(newFile)));
    }

    /** Opens the disk now, and runs the command on it, as descriptor 3, once {@link #GO} exists. */
    private Job holdOpen(String disk, String command) {
        Job job = guest.start("exec 3<>%s; echo open >&2; until [ -e %s ]; do sleep 0.2; done; " + command, disk, GO);
        Wait.until("the disk is open", () -> job.err().contains("open"));
        return job;
    }

    private long refusals() {
        return api.get("/events").findValuesAsText("reason").stream()
                .filter(reason -> reason.contains("is not served on this listener"))
                .count();
    }

    private void awaitNewDisk(Controller path) {
        Wait.until(path.name() + " has the new disk", () -> {
            String disk = path.disks().get(1);
            return disk != null
                    && guest.attempt("cksum <%s", disk).out().strip().equals(newContent);
        });
    }

    private void replaceWhileTheHostIsAway(Runnable meanwhile) {
        String old = controller.disk(1);
        String kept = controller.disk(2);
        Job write = holdOpen(old, "exec dd if=/dev/zero of=/proc/self/fd/3 bs=4096 count=1 oflag=direct");
        Job read = holdOpen(old, "exec dd if=/proc/self/fd/3 bs=4096 count=1 iflag=direct");
        try (Fio.Run load = fio.startVerifying(kept, "--rate_iops=100")) {
            long refused = refusals();
            api.patch(SUBSYSTEM, Map.of("listeners", List.of()));
            controller.awaitState("connecting");
            replace();
            guest.run("touch %s", GO);
            for (Job job : List.of(write, read)) {
                Wait.until(
                        "the host holds the command",
                        () -> guest.run("cat /proc/%s/stat", job.pid()).contains("(dd) D"));
            }
            Wait.until("the host has been refused", () -> refusals() > refused);
            meanwhile.run();
            api.patch(SUBSYSTEM, Map.of("listeners", List.of("main")));

            assertThat(write.await().err()).contains(INVALID_NAMESPACE);
            assertThat(read.await().err()).contains(INVALID_NAMESPACE);
            assertThat(read.out()).isEmpty();
            awaitNewDisk(controller);
            assertThat(checksum(newFile)).isEqualTo(newContent);
            fio.awaitProgress(kept);
            assertThat(load.stop().bytesWritten()).isPositive();
        }
        assertThat(controller.disk(2)).isEqualTo(kept);
    }

    @Test
    void whatAHostResendsAfterAReconnectMissesTheNewDisk() {
        replaceWhileTheHostIsAway(() -> {});
    }

    @Test
    @Tag("long")
    void alsoAfterTheTargetWasKilled() {
        replaceWhileTheHostIsAway(() -> {
            service.kill();
            service.start();
        });
    }

    @Test
    void aHostThatWritesOnTwoPathsMissesTheNewDiskAndThenGetsItOnBoth() {
        api.listen("second", link.address(), Connect.PORT + 1);
        Controller second = connect(Connect.PORT + 1);
        assertThat(second.disk(1)).isEqualTo(controller.disk(1));
        String writeForever =
                "while :; do dd if=/dev/zero of=/proc/self/fd/3 bs=512 count=2048 oflag=direct || true; done";
        try (Job writer = holdOpen(controller.disk(1), writeForever)) {
            guest.run("touch %s", GO);
            fio.awaitProgress(controller.disk(1));
            replace();

            awaitNewDisk(controller);
            awaitNewDisk(second);
            assertThat(writer.isRunning()).isTrue();
        }
        assertThat(checksum(newFile)).isEqualTo(newContent);
    }
}
