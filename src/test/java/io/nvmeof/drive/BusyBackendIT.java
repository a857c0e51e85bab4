package io.nvmeof.drive;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The refusal of a backend that is in use names what has it. */
final class BusyBackendIT extends GuestTest {
    @BeforeAll
    void addSubsystem() {
        api.export("busy");
    }

    private String refusalOf(Backend backend) {
        Reply reply = api.send("PUT", "/subsystems/busy/namespaces/1", Map.of("backend", backend));
        assertThat(reply.status()).as(reply.toString()).isEqualTo(409);
        return reply.json().get("detail").asText();
    }

    @Test
    void aVolumeOfLvmComesWithTheRemedy() {
        String device = disks.memoryDevice(4, 512);
        guest.run(
                "modprobe dm-mod; dmsetup create guest-root --uuid LVM-0123 --table %s",
                "0 2048 linear " + device + " 0");
        assertThat(refusalOf(Backend.device(device))).contains("the LVM volume 'guest-root'", "global_filter");
    }

    @Test
    void aMountIsNamedAlsoOnAPartition() {
        String disk = guest.run("modprobe loop; losetup --find --show --partscan %s", disks.randomFile("disk", 4));
        String partition = disk + "p1";
        guest.run("""
                addpart %s 1 2048 4096; mkfs.ext4 -q %2$s
                mkdir '/run/lab/a b'; mount %2$s '/run/lab/a b'
                """, disk, partition);
        try {
            assertThat(refusalOf(Backend.device(partition))).contains("it is mounted at '/run/lab/a b'");
            assertThat(refusalOf(Backend.device(disk))).contains("'" + partition + "' is mounted at");
        } finally {
            guest.run("umount %s", partition);
        }
    }

    @Test
    void swapSpaceIsNamed() {
        String device = disks.memoryDevice(4, 512);
        guest.run("mkswap %1$s; swapon %1$s", device);
        try {
            assertThat(refusalOf(Backend.device(device))).contains("it is swap space");
        } finally {
            guest.run("swapoff %s", device);
        }
    }

    @Test
    void aProcessIsNamedForADeviceAndAFile() {
        String device = disks.memoryDevice(4, 512);
        String file = disks.randomFile("locked", 1);
        try (Job claim = guest.start("exec socat -d -d -u PIPE OPEN:%s,excl", device);
                Job lock = guest.start("exec flock --no-fork %s sh -c 'echo locked; exec sleep 600'", file)) {
            Wait.until(
                    "both are taken",
                    () -> claim.err().contains("starting data transfer loop")
                            && lock.out().contains("locked"));
            assertThat(refusalOf(Backend.device(device))).containsPattern("process \\d+ \\('socat'\\) has it open");
            assertThat(refusalOf(Backend.file(file))).containsPattern("process \\d+ \\('(sh|sleep)'\\) has locked it");
        }
    }
}
