package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** An operator who cuts off a path may rely on the answer: after a success, no write lands through that path. */
class RevokedWriteIT extends GuestTest {
    @Test
    void aPathIsNotReportedInaccessibleWhileItsWriteIsInAHungDisk() {
        Link link = fabrics.softRoce();
        String medium = disks.memoryDevice(4, 512);
        Mapping slowWay = disks.map(4, "linear " + medium + " 0");
        Mapping device = disks.map(4, "linear " + slowWay.path() + " 0");
        api.listen("main", link.address(), Connect.PORT);
        api.export("revoked", Backend.device(device.path()));
        String disk = host.connect(link.address(), "revoked").disk(1);
        slowWay.suspend();
        guest.start("echo late | dd of=%s bs=4096 conv=sync oflag=direct", disk);
        Wait.until(
                "the write is in the disk",
                () -> !guest.run("cat %s/inflight", device.sysfs()).endsWith(" 0"));

        Reply first = cutOff();
        assertThat(first.status()).isEqualTo(503);
        assertThat(first.body()).contains("may yet land");

        CompletableFuture<Reply> repeated = CompletableFuture.supplyAsync(this::cutOff);
        api.export("unrelated", Backend.memory("1MiB"));
        assertThat(repeated).isNotDone();

        slowWay.resume();
        assertThat(repeated.join().status()).isEqualTo(200);
        assertThat(guest.run("dd if=%s bs=4096 count=1 iflag=direct | tr -d '\\0'", medium))
                .isEqualTo("late");
    }

    private Reply cutOff() {
        return api.send("PATCH", "/listeners/main", Map.of("anaStates", Map.of("1", "inaccessible")));
    }
}
