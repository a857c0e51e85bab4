package io.nvmeof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.Service;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each chore as the manual gives it, from the package, while the Linux host verifies its data over RDMA. */
class ChoresIT extends GuestTest {
    private static final String MANUAL = TextFiles.read(Path.of("docs/command-line.md"));

    private Installed cli;

    /** With smaller disks than the manual's. */
    private static String chore(String name) {
        Matcher row = Pattern.compile("\\| " + name + " \\| `nvmeof (.*)` \\|").matcher(MANUAL);
        assertThat(row.find()).as(name).isTrue();
        return row.group(1).replace("$host", Host.NQN).replace("0GiB", "0MiB");
    }

    private Result does(String name) {
        return cli.run(chore(name));
    }

    private Controller connect(String command) {
        Matcher name = Pattern.compile("nvme\\d+")
                .matcher(guest.run(command.strip() + " --keep-alive-tmo=60 --nr-io-queues=2 --output-format=normal"));
        assertThat(name.find()).isTrue();
        return new Controller(guest, name.group());
    }

    private String checksum(String disk) {
        return guest.run("dd if=%s bs=1M count=4 iflag=direct | md5sum", disk);
    }

    private void pausesWhile(String stop, String goOn, Controller path, String disk) {
        does(stop);
        Wait.until(
                "the host waits",
                () -> guest.run("cat /sys/class/nvme/%s/nvme*n*/ana_state", path.name())
                        .equals("inaccessible"));
        does(goOn);
        fio.awaitProgress(disk);
    }

    /** Both targets need their default pools, and start side by side. */
    @Override
    protected void startService() {
        Launch withDefaultPool = Launch.STANDARD.with("NVMEOF_STORAGE_ROOTS", "");
        lab.service(1).launch(withDefaultPool);
        service.restart(withDefaultPool);
    }

    @Test
    void eachIsOneCommand(@TempDir Path folder) {
        Service other = lab.service(1);

        Link link = fabrics.softRoce();
        Wait.until(
                "the target has the device",
                () -> api.get("/devices").toString().contains(link.address()));
        cli = new Installed(folder, api.address(), service.token());

        String golden = connect(does("Export a disk").out()).disk(1);
        guest.run("dd if=/dev/urandom of=%s bs=1M count=4 oflag=direct", golden);
        does("Grow it");
        Wait.until(
                "the host sees the growth",
                () -> guest.run("blockdev --getsize64 %s", golden).equals("" + (20 << 20)));
        does("Take a snapshot");
        Controller path = connect(does("Seed a disk from a golden image").out());
        String disk = path.disk(1);
        assertThat(checksum(disk)).isEqualTo(checksum(golden));
        assertThat(cli.json("doctor").findValuesAsText("check")).contains("mtu");
        cli.run("why " + Host.NQN);

        guest.run("mkfs.ext4 -q -E nodiscard %s", disk);
        String mount = disks.mount(disk);
        guest.run("truncate -s 4M %1$s/load; dd if=/dev/urandom of=%1$s/kept bs=1M count=4 conv=fsync", mount);
        String kept = checksum(mount + "/kept");
        Fio.Run load = fio.startVerifyingFile(mount + "/load", disk, "--size=4M");
        does("Back up while in use");
        does("Slow a noisy host");
        pausesWhile("Stop a noisy host", "Let it go on", path, disk);
        pausesWhile("Drain the node", "Take the work back", path, disk);

        other.awaitStarted().api().listen("rdma", link.address(), Connect.PORT + 1);
        cli.name("node-2", other.api().address(), other.token());
        try (Program move = cli.start(chore("Move to another node"), Map.of())) {
            Wait.until("the move waits for the host")
                    .failFast(move::requireRunning)
                    .until(() -> move.text().contains("--reconnect-delay"));
            connect(move.text().substring(move.text().indexOf("nvme connect")));
            move.await().orThrow();
        }
        Wait.until("the host drops the old path", () -> !host.controllers().contains(path));
        fio.awaitProgress(disk);
        load.stop();
        assertThat(checksum(mount + "/kept")).isEqualTo(kept);

        does("Restore");
        try (Controller restored =
                connect(cli.run("export vm4 --host " + Host.NQN).out())) {
            String copy = disks.mount(restored.disk(1));
            assertThat(checksum(copy + "/kept")).isEqualTo(kept);
            guest.run("umount %s", copy);
        }
        Map<String, String> reader = Map.of(
                "NVMEOF_API_TOKEN", does("Give a script read-only access").out().strip());
        assertThat(cli.start(chore("Delete a disk"), reader).await().status()).isEqualTo(5);
        cli.start(
                        chore("Delete a disk"),
                        Map.of(
                                "NVMEOF_API_TOKEN",
                                cli.run("token add alice --role admin").out().strip()))
                .await()
                .orThrow();
        assertThat(cli.start(chore("Find who deleted a disk"), reader)
                        .await()
                        .orThrow()
                        .out())
                .containsPattern("alice .* delete +volume +vm4");
    }
}
