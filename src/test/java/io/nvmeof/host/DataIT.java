package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Extent;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Provider;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Data survives the trip, for each transport, soft device, backend and size. */
class DataIT extends CleanRun {
    private static final String NQN = "nqn.2026-01.io.nvmeof:data";
    private static final Map<String, Integer> NSID = Map.of("file", 1, "device", 2, "memory", 3, "null", 4);

    private static final int SMALL_MIB = Extent.fullOrBrief(6, 2);
    private static final int MIXED_MIB = Extent.fullOrBrief(32, 16);

    enum Way {
        SOFT_ROCE,
        SOFT_IWARP,
        TCP,
        TCP_WITH_DIGESTS
    }

    private final Map<Provider, Link> links = new EnumMap<>(Provider.class);

    @BeforeAll
    void export() {
        for (Provider provider : Provider.values()) {
            links.put(provider, fabrics.add(provider));
        }
        api.listen("any", "0.0.0.0", Connect.PORT);
        api.listenOnTcp("tcp", "0.0.0.0", Connect.TCP_PORT);
        api.export(
                NQN,
                Backend.newFile("data", "96MiB"),
                Backend.device(disks.memoryDevice(96, 512)),
                Backend.memory("96MiB"),
                Backend.nothing("1TiB"));
    }

    @ParameterizedTest
    @CsvSource({
        "SOFT_ROCE, file",
        "SOFT_ROCE, device",
        "SOFT_ROCE, memory",
        "SOFT_IWARP, file",
        "SOFT_IWARP, device",
        "TCP, file",
        "TCP_WITH_DIGESTS, device"
    })
    void fioVerifiesAtDepth64(Way way, String backend) {
        try (Controller controller = host.connect(to(way, NQN))) {
            String disk = controller.disk(NSID.get(backend));
            // Another seed each time, or what an earlier run wrote would pass for this one's data.
            String seed = "--randseed=" + way.name().length();

            Fio.Report small = fio.verify(disk, "--bs=4k", "--iodepth=64", "--size=" + SMALL_MIB + "m", seed);
            Fio.Report mixed = fio.verify(
                    disk,
                    "--bssplit=512/15:4k/15:12k/15:68k/15:256k/15:1m/25",
                    "--iodepth=64",
                    "--io_size=" + MIXED_MIB + "m",
                    seed);

            assertThat(small.bytesRead()).isEqualTo(SMALL_MIB << 20);
            assertThat(mixed.bytesRead()).isEqualTo(mixed.bytesWritten()).isGreaterThanOrEqualTo((MIXED_MIB / 2) << 20);
        }
    }

    /** Over soft iWARP the host can register a page less than 1 MiB for a command. */
    @ParameterizedTest
    @CsvSource({"SOFT_ROCE, 2048", "SOFT_IWARP, 2040", "TCP, 2048", "TCP_WITH_DIGESTS, 2048"})
    void aFileIsServedAsItIsAndTakesAMebibyteInOneCommand(Way way, int blocks) {
        String nqn = NQN + "-" + way;
        String file = disks.randomFile("existing-" + way, 4);
        String update = disks.randomFile("update", 1);
        api.export(nqn, Backend.file(file));
        try (Controller controller = host.connect(to(way, nqn))) {
            String disk = controller.disk(1);
            guest.run("dd if=%s bs=1M iflag=direct | cmp - %s", disk, file);

            // Passthru, because the block layer would split a request that the target's limits do not allow.
            guest.run("""
                    nvme write %1$s --start-block=2048 --block-count=%4$s --data-size=%5$s --data=%2$s
                    cmp --ignore-initial=1M:0 --bytes=%5$s %3$s %2$s
                    nvme read %1$s --start-block=2048 --block-count=%4$s --data-size=%5$s --data=%2$s.read
                    cmp --bytes=%5$s %2$s %2$s.read
                    rm %2$s.read
                    """, disk, update, file, blocks - 1, blocks * 512);
        }
    }

    @ParameterizedTest
    @EnumSource(Way.class)
    void theNullBackendReadsAsZerosWhateverPassedThroughTheBuffers(Way way) {
        try (Controller controller = host.connect(to(way, NQN))) {
            String disk = controller.disk(NSID.get("null"));
            assertThat(guest.run("blockdev --getsize64 %s", disk)).isEqualTo(Long.toString(1L << 40));

            guest.run("""
                    for size in 4k 128k; do
                      dd if=/dev/urandom of=%1$s bs=$size count=8 oflag=direct
                      dd if=%1$s bs=$size count=8 iflag=direct | cmp --bytes=$((8 * ${size%%k}))k - /dev/zero
                    done
                    """, disk);
        }
    }

    /** Linux makes at most one queue of each kind for each processor, so many queues take several controllers. */
    @Test
    @Tag("long")
    void manyQueuesCarryDataAtOnce() {
        List<Controller> controllers = new ArrayList<>();
        List<Fio.Run> runs = new ArrayList<>();
        for (Way way : Way.values()) {
            String nqn = NQN + "-queues-" + way;
            api.export(nqn, Backend.memory("4MiB"));
            controllers.add(
                    host.connect(to(way, nqn).with("--nr-io-queues=2", "--nr-write-queues=2", "--queue-size=16")));
        }
        for (Controller controller : controllers) {
            assertThat(controller.attribute("queue_count")).isEqualTo("5");
            runs.add(fio.start(
                    controller.disk(1),
                    "--rw=randwrite",
                    "--verify=crc32c",
                    "--verify_state_save=0",
                    "--bs=16k",
                    "--iodepth=32",
                    "--numjobs=2",
                    "--cpus_allowed=0,1",
                    "--cpus_allowed_policy=split",
                    "--size=2m",
                    "--offset_increment=2m"));
        }

        assertThat(runs).allSatisfy(run -> assertThat(run.await().bytesRead()).isEqualTo(4 << 20));
        controllers.forEach(Controller::disconnect);
    }

    private Connect to(Way way, String nqn) {
        Link link = links.get(way == Way.SOFT_IWARP ? Provider.SOFT_IWARP : Provider.SOFT_ROCE);
        Connect connect = Connect.to(link.address(), nqn).patient();
        return switch (way) {
            case SOFT_ROCE, SOFT_IWARP -> connect;
            case TCP -> connect.overTcp();
            case TCP_WITH_DIGESTS -> connect.overTcp().withDigests();
        };
    }
}
