package io.nvmeof.host;

import static io.nvmeof.lab.Passthru.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The I/O commands besides a plain Read or Write, and the statuses of wrong ones. */
class IoCommandsIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:io";
    private static final Backend FILE = Backend.newFile("io", "4MiB");
    private static final Map<String, Integer> NSID = Map.of("file", 1, "device", 2, "memory", 3, "cached", 4);

    private String noise;
    private String cachedDevice;
    private Controller controller;

    @BeforeAll
    void connect() {
        Link link = fabrics.softRoce();
        noise = disks.randomFile("noise", 4);
        // With no FUA of its own, the device counts a flush for each write that must be durable.
        cachedDevice = disks.nullBlk("size=4", "memory_backed=1", "cache_size=4", "fua=0");
        api.listen("bound", link.address(), Connect.PORT);
        api.export(
                NQN,
                FILE,
                Backend.device(disks.memoryDevice(4, 512)),
                Backend.memory("4MiB"),
                Backend.device(cachedDevice));
        controller = host.connect(link.address(), NQN);
    }

    @ParameterizedTest
    @CsvSource({"file, false", "file, true", "device, false", "device, true", "memory, false"})
    void writeZeroesClearsItsBlocksAndNoOthers(String backend, boolean deallocate) {
        String disk = filled(backend);

        guest.run(
                "nvme write-zeroes %s --start-block=3 --block-count=4098 %s",
                disk, deallocate ? List.of("--deac") : List.of());

        guest.run("""
                cp %2$s %2$s.expected
                dd if=/dev/zero of=%2$s.expected bs=512 seek=3 count=4099 conv=notrunc
                dd if=%1$s bs=1M iflag=direct | cmp - %2$s.expected
                """, disk, noise);
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "device", "memory"})
    void deallocateLeavesWhatLiesBetweenItsRanges(String backend) {
        String disk = filled(backend);

        guest.run("nvme dsm %s --ad --slbs=0,6144 --blocks=2048,2048", disk);

        guest.run(
                "dd if=%s bs=1M skip=1 count=2 iflag=direct | cmp --bytes=2M --ignore-initial=0:1M - %s", disk, noise);
    }

    @Test
    void discardGivesAFilesSpaceBack() {
        guest.run("blkdiscard --offset=1M --length=3M %s", filled("file"));

        assertThat(guest.run("stat --format='%%s bytes in %%b sectors' %s", FILE.path()))
                .isEqualTo("4194304 bytes in 2048 sectors");
    }

    @Test
    void flushAndFuaReachTheDeviceAndAPlainWriteDoesNot() {
        String disk = controller.disk(NSID.get("cached"));
        String write = "nvme write %s --block-count=7 --data-size=4096 --data=%s";
        long atFirst = flushes();

        guest.run(write, disk, noise);
        assertThat(flushes()).isEqualTo(atFirst);

        guest.run(write + " --force-unit-access", disk, noise);
        long afterFua = flushes();
        assertThat(afterFua).isGreaterThan(atFirst);

        guest.run("nvme flush %s", disk);
        assertThat(flushes()).isGreaterThan(afterFua);
    }

    /** The namespace has 8,192 blocks. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the last block              | 0x00 | --opcode=2 --read --data-len=512 --cdw10=8191
            a read past the end         | 0x80 | --opcode=2 --read --data-len=512 --cdw10=8192
            a read across the end       | 0x80 | --opcode=2 --read --data-len=1024 --cdw10=8191 --cdw12=1
            a write across the end      | 0x80 | --opcode=1 --write --input-file=/dev/zero --data-len=1024 --cdw10=8191 --cdw12=1
            a range that wraps          | 0x80 | --opcode=2 --read --data-len=1024 --cdw10=0xffffffff --cdw11=0xffffffff --cdw12=1
            a byte offset that wraps    | 0x80 | --opcode=2 --read --data-len=512 --cdw11=0x800000
            zeros past the end          | 0x80 | --opcode=8 --cdw10=8190 --cdw12=2
            fewer bytes than blocks     | 0x0f | --opcode=2 --read --data-len=512 --cdw12=7
            an unknown opcode           | 0x01 | --opcode=0x7c
            an unknown opcode with data | 0x01 | --opcode=0x7d --write --input-file=/dev/zero --data-len=16384
            """)
    void aCommandGetsItsStatus(String what, int expected, String options) {
        Result result = guest.attempt(
                "nvme io-passthru %s --namespace-id=1 %s", controller.disk(1), List.of(options.split(" ")));

        assertThat(status(result)).as(what).isEqualTo(expected);
        assertThat(controller.attribute("state")).isEqualTo("live");
    }

    @Test
    void deallocatePastTheEndIsOutOfRange() {
        assertThat(status(guest.attempt("nvme dsm %s --ad --slbs=8000 --blocks=193", controller.disk(1))))
                .isEqualTo(0x80);
    }

    private String filled(String backend) {
        String disk = controller.disk(NSID.get(backend));
        guest.run("dd if=%s of=%s bs=1M oflag=direct", noise, disk);
        return disk;
    }

    private long flushes() {
        return Long.parseLong(guest.run(
                "awk '{print $16}' /sys/block/%s/stat", Path.of(cachedDevice).getFileName()));
    }
}
