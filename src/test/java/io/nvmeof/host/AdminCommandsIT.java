package io.nvmeof.host;

import static io.nvmeof.lab.Passthru.dword0;
import static io.nvmeof.lab.Passthru.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Result;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Log pages, features and Abort. */
class AdminCommandsIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:admin";

    private Controller controller;
    private String disk;

    @BeforeAll
    void connect() {
        Link link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
        api.export(NQN, Backend.memory("4MiB"));
        controller = host.connect(Connect.to(link.address(), NQN).with("--keep-alive-tmo=20"));
        disk = controller.disk(1);
    }

    @Test
    void theSmartLogCountsCommandsAndThousandsOfSectors() {
        JsonNode before = controller.query("smart-log");
        guest.run("dd if=/dev/zero of=%s bs=64000 count=24 oflag=direct", disk);
        guest.run("dd if=%s of=/dev/null bs=64000 count=16 iflag=direct", disk);
        JsonNode after = controller.query("smart-log");

        assertThat(growth(before, after, "host_write_commands")).isEqualTo(24);
        assertThat(growth(before, after, "data_units_written")).isEqualTo(3);
        assertThat(growth(before, after, "host_read_commands")).isEqualTo(16);
        assertThat(growth(before, after, "data_units_read")).isEqualTo(2);
    }

    @Test
    void nvmeCliReadsWhatRevisionTwoMakesMandatory() {
        assertThat(controller.query("id-ctrl").required("ver").asInt()).isEqualTo(0x2_0000);
        assertThat(controller.query("smart-log").required("temperature").asInt())
                .isEqualTo(298);
        assertThat(controller.nvme("supported-log-pages").orThrow().out())
                .contains("LID 0x0 ", "LID 0x12 ", "LID 0x80 ");
        assertThat(controller.nvme("fid-support-effects-log").orThrow().out()).contains("FID 06", "FID 83");
        assertThat(controller.query("list-ns", "--csi=0").findValuesAsText("nsid"))
                .containsExactly("1");
        assertThat(controller
                        .query("cmdset-ind-id-ns", "--namespace-id=1")
                        .required("nstat")
                        .asInt())
                .isOne();
    }

    @Test
    void theErrorLogBeginsWithTheLatestFailure() {
        JsonNode before = controller.query("smart-log");
        guest.attempt("nvme read %s --start-block=9000 --data-size=512 --data=/dev/null", disk);
        JsonNode after = controller.query("smart-log");
        JsonNode latest = controller.query("error-log").at("/errors/0");

        assertThat(growth(before, after, "num_err_log_entries")).isOne();
        assertThat(latest.path("error_count").asLong())
                .isEqualTo(after.path("num_err_log_entries").asLong());
        assertThat(latest.path("status_field").asInt() & 0x7ff).isEqualTo(0x80);
        assertThat(latest.path("nsid").asInt()).isOne();
        assertThat(latest.path("lba").asLong()).isEqualTo(9000);
        assertThat(latest.path("sqid").asInt()).isPositive();
    }

    @Test
    void theFirmwareLogHoldsTheRunningRevision() {
        assertThat(controller.nvme("fw-log").orThrow().out())
                .contains("afi  : 0x1")
                .contains(controller.attribute("firmware_rev"));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "Identify, 0x06, 1",
        "Keep Alive, 0x18, 1",
        "Format NVM, 0x80, 0",
        "Write, 0x101, 3",
        "Read, 0x102, 1",
        "Write Zeroes, 0x108, 3"
    })
    void theEffectsLogIsReadAtAnOffset(String command, int entry, int supportedAndChangesBlocks) {
        String effects = guest.run(
                "nvme get-log %s --log-id=5 --log-len=4 --lpo=%s --raw-binary | od -An -tu4",
                controller.path(), entry * 4);

        assertThat(Integer.parseInt(effects) & 3).as(command).isEqualTo(supportedAndChangesBlocks);
    }

    @Test
    void featuresShowWhatTheHostAskedFor() {
        int queues = feature(0x07);
        int made = Integer.parseInt(controller.attribute("queue_count")) - 1;

        assertThat((queues & 0xffff) + 1).isGreaterThanOrEqualTo(made);
        assertThat((queues >>> 16) + 1).isGreaterThanOrEqualTo(made);
        assertThat(feature(0x06)).as("volatile write cache").isOne();
        assertThat(feature(0x0f)).as("keep-alive time-out").isEqualTo(20_000);
    }

    @Test
    void aFeatureKeepsTheValueThatItIsSetTo() {
        admin("--opcode=0x09 --cdw10=0x0f --cdw11=60000").orThrow();
        assertThat(feature(0x0f)).isEqualTo(60_000);

        admin("--opcode=0x09 --cdw10=0x0f --cdw11=20000").orThrow();
        assertThat(feature(0x0f)).isEqualTo(20_000);
    }

    @Test
    void abortOfACommandThatIsNotThereSaysNotAborted() {
        assertThat(dword0(admin("--opcode=0x08 --cdw10=0x12340001")) & 1).isOne();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            Keep Alive                 | 0x000 | --opcode=0x18
            an unknown opcode          | 0x001 | --opcode=0xc0
            Create I/O Queue           | 0x001 | --opcode=0x05
            an unknown Identify        | 0x002 | --opcode=0x06 --read --data-len=4096 --cdw10=0x7f
            Identify of namespace 0    | 0x00b | --opcode=0x06 --read --data-len=4096 --cdw10=0
            Identify into a short area | 0x00f | --opcode=0x06 --read --data-len=512 --cdw10=1
            an unknown feature         | 0x002 | --opcode=0x0a --cdw10=0x70
            an unknown log page        | 0x109 | --opcode=0x02 --read --data-len=512 --cdw10=0x7f006f
            an offset past a log's end | 0x002 | --opcode=0x02 --read --data-len=512 --cdw10=0x7f0003 --cdw12=4096
            """)
    void aCommandGetsItsStatus(String what, int expected, String options) {
        assertThat(status(admin(options))).as(what).isEqualTo(expected);
    }

    private int feature(int id) {
        return dword0(admin("--opcode=0x0a --cdw10=" + id));
    }

    private Result admin(String options) {
        return controller.nvme("admin-passthru", options.split(" "));
    }

    private static long growth(JsonNode before, JsonNode after, String field) {
        return after.required(field).asLong() - before.required(field).asLong();
    }
}
