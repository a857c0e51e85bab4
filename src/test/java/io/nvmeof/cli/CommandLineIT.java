package io.nvmeof.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.Edits;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The packaged command line against two targets, with a host on TCP. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CommandLineIT {
    private static final HostIdentity HOST = HostIdentity.named("commanded");
    private static final String FOR_HOST = " --host " + HOST.nqn();
    private static final Cmd READ = Cmd.read(1, 0, 4096);

    private Path folder;
    private LocalService one;
    private LocalService two;
    private InetSocketAddress atOne;
    private InetSocketAddress atTwo;
    private Installed cli;

    @BeforeAll
    void start(@TempDir Path temporary) {
        folder = temporary;
        one = new LocalService(folder.resolve("one")).start();
        two = new LocalService(folder.resolve("two")).start();
        atOne = one.listen("main");
        atTwo = two.listen("main");
        cli = new Installed(folder, one.address(), LocalService.TOKEN);
        cli.name("one", one.address(), LocalService.TOKEN);
        cli.name("two", two.address(), LocalService.TOKEN);
    }

    @AfterAll
    void stop() {
        one.close();
        two.close();
    }

    private String export(String name) {
        return cli.json("export " + name + " --size 4MiB" + FOR_HOST)
                .get("subsystem")
                .asText();
    }

    private void assertRefused(String line, int status, String... words) {
        Result result = cli.attempt(line);
        assertThat(result.status()).as("%s", result).isEqualTo(status);
        assertThat(result.text()).contains(words).doesNotContain("Exception", "\tat ");
    }

    @Test
    void anExportCanBeRepeatedButGivesNoHostAnothersDisk() {
        String nqn = export("a");

        assertThat(cli.run("export a --size 4MiB" + FOR_HOST).out())
                .isEqualTo("nvme connect -t tcp -a 127.0.0.1 -s %d -n %s -q %s --ctrl-loss-tmo=-1 --reconnect-delay=2\n"
                        .formatted(atOne.getPort(), nqn, HOST.nqn()));
        assertRefused("export a --size 4MiB --host other", 4, "exists already");
        assertRefused("export slip --size 4MiB --host a,", 2, "several names");
        assertThat(one.api().send("GET", "/volumes/slip", "").status()).isEqualTo(404);
        assertThat(cli.run("export a --host it's$(x)").out()).contains(" -q 'it'\\''s$(x)' ");
    }

    @Test
    void aDiskInUseIsShownAndNeedsForceToGo() {
        try (HostController host = TcpWire.connect(atOne, HOST, export("used"))) {
            host.io().ok(READ);

            assertThat(cli.run("ls").out()).containsPattern("used +4MiB +available .*" + HOST.nqn());
            assertThat(cli.run("status").out()).containsPattern(HOST.nqn() + " +1 +2 +4KiB +0B +0 +used");
            assertThat(cli.json("top --interval 0.1").at("/0/disks/0").asText()).isEqualTo("used");
            assertRefused("rm used", 4, HOST.nqn(), "--force");
            cli.run("rm used --force");
        }
        assertRefused("rm used", 3, "no volume");
    }

    @Test
    void imagesAndBackupsGoBothWaysAndReplaceNothingUnasked() throws IOException {
        byte[] data = new byte[9 << 20];
        new Random(20).nextBytes(data);
        Arrays.fill(data, 7 << 20, data.length, (byte) 0);
        Files.write(folder.resolve("golden.raw"), data);

        cli.run("export seeded --image golden.raw" + FOR_HOST);
        cli.run("clone seeded cloned");
        cli.run("backup cloned cloned.tar");
        cli.run("restore restored cloned.tar");
        cli.run("backup restored restored.img");

        assertThat(folder.resolve("restored.img")).hasBinaryContent(data);
        assertRefused("backup cloned cloned.tar", 4, "--force");
        assertRefused("restore cloned golden.raw", 4, "--force");
        assertRefused("clone seeded cloned", 4, "exists");
        byte[] archive = Files.readAllBytes(folder.resolve("cloned.tar"));
        archive[1 << 20] ^= 1;
        Files.write(folder.resolve("damaged.tar"), archive);
        assertRefused("restore damaged damaged.tar", 2, "checksum");
        assertRefused("export damaged" + FOR_HOST, 3, "no volume");
        assertRefused("export seeded --image none.raw" + FOR_HOST, 1, "none.raw");
        one.api().put("/volumes/cut", Map.of("size", data.length, "labels", Map.of("nvmeof.io/unfinished", "restore")));
        assertRefused("export cut" + FOR_HOST, 4, "has not finished");
        cli.run("restore cut golden.raw");
    }

    @Test
    void aDryRunShowsOldAndNewValuesAndNoKey() {
        one.api().put("/subsystems/applied", "{}");
        TextFiles.write(
                folder.resolve("node.yaml"),
                "\ufeffsubsystems:\r\n- {nqn: applied, model: M, hosts: [{hostNqn: h, dhchapKey: '" + Edits.key(1)
                        + "'}]}\r\n");

        assertThat(cli.run("apply node.yaml --merge --dry-run").out())
                .contains(
                        "update subsystem applied\n    model: nvmeof-target -> M\n",
                        "dhchapKey: (a key)",
                        "2 changes would")
                .doesNotContain("DHHC");
        assertThat(cli.run("apply node.yaml --merge").out()).contains("2 changes made");
    }

    @Test
    void whyNamesTheRefusalAndDoctorTheMachine() {
        HostIdentity stranger = HostIdentity.named("stranger");
        String nqn = export("guarded");
        assertThatThrownBy(() -> TcpWire.connect(atOne, stranger, nqn)).isInstanceOf(AssertionError.class);

        assertRefused(
                "why " + stranger.nqn(),
                1,
                "no subsystem allows this host",
                "not on the subsystem's list",
                "fix: nvmeof export");
        assertThat(cli.json("doctor").findValuesAsText("check")).contains("modules", "memlock", "devices", "storage");
    }

    @Test
    void mistakesGetAMessageAndTheirOwnStatus() throws IOException {
        assertRefused("lss", 2, "nvmeof ls");
        assertRefused("grow a", 2, "--size");
        assertRefused("--target three ls", 3, "target add");
        assertThat(cli.attempt("host h --key=" + Edits.key(1)).text()).doesNotContain("DHHC");
        assertThat(cli.start("ls", Map.of("NVMEOF_API_TOKEN", "wrong")).await().status())
                .isEqualTo(5);
        assertThat(cli.start(
                                "ls",
                                Map.of(
                                        "NVMEOF_API_URL",
                                        "http://127.0.0.1:" + FreePorts.find(1).getFirst()))
                        .await()
                        .status())
                .isEqualTo(6);
        Path script = TextFiles.write(
                folder.resolve("completion"), cli.run("completion").out());
        assertThat(Program.run(
                                "bash",
                                "-c",
                                ". $0; COMP_LINE='nvmeof dr'; COMP_WORDS=(nvmeof dr); COMP_CWORD=1; _complete_nvmeof; echo $COMPREPLY",
                                script)
                        .out())
                .isEqualTo("drain\n");
    }

    private Program beginMove(String name) {
        Program move = cli.start("move " + name + " --to two", Map.of());
        Wait.until("the move waits for the host")
                .failFast(move::requireRunning)
                .until(() -> move.text().contains("nvme connect"));
        return move;
    }

    @Test
    void aMoveThatIsKilledAtItsEndLeavesOneWriterAndCanBeRepeatedAndReversed() {
        String nqn = export("moved");
        String uuid =
                one.api().get("/subsystems/" + nqn).at("/namespaces/0/uuid").asText();
        try (HostController old = TcpWire.connect(atOne, HOST, nqn);
                Program move = beginMove("moved")) {
            old.io().ok(Cmd.write(1, 0, Rig.filled(4096, 7)));
            try (HostController next = TcpWire.connect(atTwo, HOST, nqn)) {
                Wait.until("the new target serves", () -> next.io().status(READ) == Status.SUCCESS);
                move.close();
                assertThat(old.io().status(READ)).isEqualTo(Status.ANA_INACCESSIBLE);
                assertThat(next.io().ok(READ).bytes()).containsOnly(7);
                next.io().ok(Cmd.write(1, 0, Rig.filled(4096, 8)));

                assertRefused("move moved --to two --abort", 4, "repeat the move");
                assertRefused("move moved --to two --wait 0", 1, "not every host has found it");
                next.admin().ok(Cmd.identify(Opcodes.Identify.NAMESPACE, 1));
                cli.run("move moved --to two");
            }
        }
        assertThat(one.volumes().resolve("moved.img")).doesNotExist();

        cli.run("--target two move moved --to one");
        assertThat(one.api().get("/subsystems/" + nqn).at("/namespaces/0/uuid").asText())
                .isEqualTo(uuid);
        try (HostController back = TcpWire.connect(atOne, HOST, nqn)) {
            assertThat(back.io().ok(READ).bytes()).containsOnly(8);
        }
    }

    @Test
    void aMoveThatFailsOrIsInterruptedLeavesTheVolumeWhereItWas() {
        String nqn = export("stays");
        try (HostController old = TcpWire.connect(atOne, HOST, nqn)) {
            assertThat(beginMove("stays").stop().text()).contains("stays where it was");
            assertThat(two.api().send("GET", "/volumes/stays", "").status()).isEqualTo(404);

            try (Program move = beginMove("stays")) {
                // The upload is refused while an enabled namespace has the copy.
                two.api()
                        .put(
                                "/subsystems/obstacle",
                                "{\"namespaces\": [{\"nsid\": 1, \"backend\": {\"type\": \"volume\", \"volume\": \"stays\"}}]}");
                try (var _ = TcpWire.connect(atTwo, HOST, nqn)) {
                    assertThat(move.await().text()).contains("in use", "stays where it was", "remove it there");
                }
            }
            old.io().ok(READ);
            two.api().delete("/subsystems/obstacle");
            cli.run("--target two rm stays");

            beginMove("stays").close();
            cli.run("move stays --to two --abort");
            assertThat(two.api().send("GET", "/subsystems/" + nqn, "").status()).isEqualTo(404);

            beginMove("stays").close();
            cli.run("move stays --to two --abort --force");
            assertThat(one.api().get("/volumes/stays").path("labels")).isEmpty();
        }
    }

    @Test
    void aRunThatWakesAfterAnotherHasHandedOverDoesNotResumeTheOldTarget() throws IOException {
        String nqn = export("raced");
        // The stalled run reaches the new target through a relay, which holds back its upload.
        try (Relay relay = new Relay(two.address(), "PUT /api/v1/volumes/raced/data");
                HostController old = TcpWire.connect(atOne, HOST, nqn)) {
            cli.name("slow", relay.address(), LocalService.TOKEN);
            try (Program stalled = cli.start("move raced --to slow", Map.of())) {
                Wait.until("the move waits for the host", () -> stalled.text().contains("nvme connect"));
                try (HostController next = TcpWire.connect(atTwo, HOST, nqn)) {
                    Wait.until("the copy has begun", relay::isHolding);
                    assertRefused("move raced --to two --wait 0", 1, "not every host has found it");
                    next.io().ok(Cmd.write(1, 0, Rig.filled(4096, 8)));

                    relay.release();

                    assertThat(stalled.await().text()).contains("left half way");
                    assertThat(old.io().status(READ)).isEqualTo(Status.ANA_INACCESSIBLE);
                    assertThat(next.io().ok(READ).bytes()).containsOnly(8);
                }
            }
        }
        assertRefused("backup raced stale.tar", 4, "out of date");
        cli.run("--target two backup raced raced.tar");
    }

    @Test
    void aHostThatIsRevokedDuringTheCopyEndsTheMoveAndLeavesNoOneWaiting() throws IOException {
        String nqn = export("edited");
        try (Relay relay = new Relay(two.address(), "PUT /api/v1/volumes/edited/data")) {
            cli.name("slow", relay.address(), LocalService.TOKEN);
            try (Program move = cli.start("move edited --to slow", Map.of())) {
                Wait.until("the copy has begun", relay::isHolding);
                one.api().delete("/subsystems/" + nqn + "/hosts/" + HOST.nqn());
                relay.release();

                assertThat(move.await().text()).contains("stays where it was");
            }
        }
        assertThat(one.api().get("/subsystems/" + nqn).has("suspended")).isFalse();
        assertThat(two.api().send("GET", "/subsystems/" + nqn, "").status()).isEqualTo(404);
    }

    @Test
    void aKilledMoveKeepsOthersOffAndItsRepeatTakesTodaysHosts() {
        String nqn = export("claimed");
        cli.run("export claimed --host revoked");
        try (var _ = TcpWire.connect(atOne, HOST, nqn)) {
            beginMove("claimed").close();
        }
        assertRefused("move claimed --to one", 4, "another target");
        one.api().delete("/subsystems/" + nqn + "/hosts/revoked");

        cli.run("move claimed --to two");

        assertThat(two.api().get("/subsystems/" + nqn + "/hosts").findValuesAsText("hostNqn"))
                .containsExactly(HOST.nqn());
    }

    @Test
    void anotherMovesCopyIsNotTakenForThisVolumes() {
        one.api().put("/volumes/twin", Map.of("size", "1MiB"));
        two.api()
                .put(
                        "/volumes/twin",
                        Map.of("size", "1MiB", "labels", Map.of("nvmeof.io/unfinished", "move " + UUID.randomUUID())));

        assertRefused("move twin --to two", 4, "already");
        assertRefused("move twin --to two --abort", 4, "no move");
    }

    @Test
    void aMoveWidensNoAccessAndOverwritesNothing() {
        cli.run("export keyed --size 4MiB --host keyed-host");
        cli.run("host keyed-host --key-file " + TextFiles.write(folder.resolve("key"), Edits.key(1)));

        assertRefused("move keyed --to two", 4, "needs a key");
        assertRefused("move keyed --to one", 4, "already");
        cli.run("--target two host keyed-host --key-file key");
        cli.run("snapshot keyed s");
        assertRefused("move keyed --to two", 4, "snapshots");
        cli.run("move keyed --to two --force");
    }
}
