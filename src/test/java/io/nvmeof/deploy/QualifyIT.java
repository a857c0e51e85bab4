package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.Shell;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs {@code scripts/qualify} over the wire, beside another target whose disk the same host has. */
class QualifyIT extends GuestTest {
    private static final String FOLDER = Disks.VOLUMES + "/qualify here";
    private static final String REPORT = Disks.VOLUMES + "/report.md";
    private static final Duration DEADLINE = Duration.ofMinutes(10);

    private Wire wire;
    private Controller bystander;
    private String file;
    private String content;
    private List<String> connected;

    @BeforeAll
    void serveAnotherDisk() {
        wire = fabrics.wire();
        file = disks.randomFile("bystander", 1);
        content = guest.run("cksum <%s", file);
        api.listen("main", wire.target().address(), Connect.PORT);
        api.export("bystander", Backend.file(file));
        bystander = host.connect(wire.connect("bystander").patient());
        connected = api.get("/connections").findValuesAsText("connectedAt");
        guest.run("mkdir %s", FOLDER);
    }

    @AfterEach
    void nothingIsLeftAndNothingElseWasTouched() {
        guest.run("rm -f %s", REPORT);
        assertThat(host.controllers()).containsExactly(bystander);
        assertThat(api.get("/connections").findValuesAsText("connectedAt")).isEqualTo(connected);
        assertThat(guest.run("cksum <%s", file)).isEqualTo(content);
        assertThat(guest.run("ls -A %s", FOLDER)).isEmpty();
        Wait.until("its processes have ended")
                .untilAsserted(() -> assertThat(guest.run("ps -eo args").lines())
                        .noneMatch(line -> line.startsWith("fio") || line.contains("-Dqualified")));
    }

    /** The environment names the other target's state, as an operator's may. */
    private Job qualify(String hostShell, String... options) {
        return guest.start(
                "NVMEOF_STATE_DIR=%s NVMEOF_CONFIG_FILE=/missing exec scripts/qualify --mib 8 --rounds 1 --seconds 1"
                        + " --folder %s --report %s --host-address %s --target %s %s %s %s",
                service.stateFolder(),
                FOLDER,
                REPORT,
                wire.host().address(),
                Shell.format(
                        "env NVMEOF_BUSY_POLL=50us %s",
                        Launch.STANDARD.on(Jvm.QUICK_START, "-Dqualified").javaCommand()),
                List.of(options),
                wire.target().address(),
                hostShell);
    }

    private String report() {
        return guest.run("tee /out/qualify-$SRANDOM.md <%s", REPORT);
    }

    private void assertPasses(Job job) {
        job.await(DEADLINE).orThrow();
        assertThat(report())
                .startsWith("# Qualification of nvmeof-target: passed")
                .contains("| Verified I/O from 512 bytes to 4 MiB | passed", "| Reconnects under load | passed")
                .contains("rxet", "dropped by an operator", "Successfully reconnected")
                .containsPattern("\\| 128 KiB writes, 4 x 8 \\| [1-9]")
                .doesNotContain("FAILED", "not run");
    }

    @Test
    @Tag("long")
    void itPasses() {
        assertPasses(qualify("sh -c", "--no-restarts"));
    }

    @Test
    @Tag("long")
    void itPassesWithRestarts() {
        assertPasses(qualify("env"));
        assertThat(report()).contains("| Restarts under load | passed", "The target ended with status 137");
    }

    @Test
    void aHostThatCannotBeReachedFailsBeforeAnythingIsMade() {
        Result result = qualify("false").await();

        assertThat(result.status()).isOne();
        assertThat(report()).contains("| Prerequisites of the host | FAILED", "| Start a target and listen | not run");
    }

    @Test
    @Tag("long")
    void dataThatChangesFailsTheRun() {
        Job job = qualify("env", "--no-restarts");
        awaitStep(job, "Reconnects under load");
        guest.run(
                "dd if=/dev/urandom of=\"$(echo %s/*/state/volumes/disk)\" bs=512 seek=12289 count=1 conv=notrunc",
                FOLDER);

        assertThat(job.await(DEADLINE).status()).isOne();
        assertThat(report()).contains("| The data has lasted | FAILED", "verify failed", "| Benchmark | not run");
    }

    @Test
    @Tag("long")
    void aRunThatIsInterruptedUnderLoadCleansUp() {
        Job job = qualify("env", "--rounds", "1000");
        awaitStep(job, "Reconnects under load");
        Wait.until("fio runs", () -> guest.run("ps -eo comm").lines().anyMatch("fio"::equals));
        guest.run("kill %s", job.pid());

        assertThat(job.await().status()).isOne();
        assertThat(report()).contains("| Reconnects under load | interrupted");
    }

    private void awaitStep(Job job, String name) {
        Wait.until(name).atMost(DEADLINE).until(() -> job.out().contains(name) || !job.isRunning());
        assertThat(job.isRunning()).as(job.out() + job.err()).isTrue();
    }
}
