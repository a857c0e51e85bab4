package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Executable;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only the native executable can get wrong. An emulated guest has no AVX, so every test shows that it needs none. */
class NativeExecutableCheck extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:native";
    private static final int ATTEMPTS = 20;
    private static final List<String> BACKENDS = List.of("null", "memory", "file");

    private Link link;

    @BeforeAll
    void export() {
        assertThat(Executable.command()).as("run scripts/check-deploy native").isPresent();
        link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
        api.listenOnTcp("tcp", link.address(), Connect.TCP_PORT);
        api.export(NQN, Backend.nothing("16MiB"), Backend.memory("16MiB"), Backend.newFile("native", "16MiB"));
    }

    @AfterEach
    void restoreTheService() {
        startService();
    }

    @ParameterizedTest
    @CsvSource({"rdma,null", "rdma,memory", "rdma,file", "tcp,file", "digests,memory"})
    void noCommandAllocates(String transport, String backend) {
        Connect overRdma = Connect.to(link.address(), NQN).patient();
        Connect how = switch (transport) {
            case "rdma" -> overRdma;
            case "tcp" -> overRdma.overTcp();
            default -> overRdma.overTcp().withDigests();
        };
        try (Controller controller = host.connect(how)) {
            String disk = controller.disk(BACKENDS.indexOf(backend) + 1);

            assertThat(leastAllocatedByALoadOn(disk)).isZero();
        }
    }

    /**
     * Classes are initialised and a queue's slots get their file calls at first use, so this looks for one load with no
     * allocation at all. Whatever a command allocated would be in every load.
     */
    private double leastAllocatedByALoadOn(String disk) {
        double least = Double.MAX_VALUE;
        for (int attempt = 0; attempt < ATTEMPTS && least > 0; attempt++) {
            double before = allocatedBytes();
            load(disk);
            least = Math.min(least, allocatedBytes() - before);
        }
        return least;
    }

    /** At depth 1 the reactor also sleeps and wakes. */
    private void load(String disk) {
        for (String depth : List.of("--iodepth=1", "--iodepth=32")) {
            fio.run(disk, depth, "--rw=randrw", "--bssplit=4k/90:128k/10", "--io_size=4m", "--fsync=16");
        }
    }

    private double allocatedBytes() {
        double bytes = service.metrics().sum("nvmeof_reactor_allocated_bytes_total");
        assertThat(bytes).isPositive();
        return bytes;
    }

    @Test
    void fileNamesAreUtf8WhateverTheLocale() {
        service.restart(Launch.STANDARD.with("LC_ALL", "C"));

        api.export(NQN + "-names", Backend.newFile("größe-磁盘", "1MiB"));

        assertThat(guest.run("ls %s", Disks.VOLUMES)).contains("größe-磁盘");
    }

    @Test
    void itEndsWhenTheHeapIsFull() {
        service.stop();

        Job process = service.launch(Launch.STANDARD.on(Jvm.DEFAULTS, "-Xmx16m"));
        service.awaitStarted();

        guest.run(
                "head -c 20M /dev/zero | curl -s -X PUT -H %s -H %s --data-binary @- %s || true",
                "Authorization: Bearer " + service.token(),
                "Content-Type: application/json",
                "http://127.0.0.1:8080/api/v1/config");

        assertThat(process.await().out()).contains("Terminating due to java.lang.OutOfMemoryError");
    }
}
