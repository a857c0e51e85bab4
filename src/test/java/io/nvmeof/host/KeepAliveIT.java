package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The keep-alive timer, which is all that tells the target of a host that has silently gone. */
@Tag("long")
class KeepAliveIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:keep-alive";
    private static final int TIMEOUT_SECONDS = 6;

    @Test
    void anIdleHostIsKeptAndASilentOneIsDropped() {
        Wire wire = fabrics.wire();
        api.listen("bound", wire.target().address(), Connect.PORT);
        api.export(NQN, Backend.memory("1MiB"));
        Controller controller =
                host.connect(wire.connect(NQN).with("--keep-alive-tmo=" + TIMEOUT_SECONDS, "--reconnect-delay=1"));
        String disk = controller.disk(1);
        KernelLog log = host.markKernelLog();
        List<String> connection = api.get("/connections").findValuesAsText("id");

        // The target allows two intervals of silence.
        guest.run("sleep %s", 2 * TIMEOUT_SECONDS + 3);
        assertThat(log.trouble()).isEmpty();
        assertThat(api.get("/connections").findValuesAsText("id")).isNotEmpty().isEqualTo(connection);

        wire.cut();
        Wait.until("the target drops the host", () -> api.get("/connections").isEmpty());

        wire.mend();
        assertThat(fio.verify(disk, "--bs=64k").bytesRead()).isEqualTo(1 << 20);
    }
}
