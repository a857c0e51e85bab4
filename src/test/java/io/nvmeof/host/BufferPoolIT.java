package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import org.junit.jupiter.api.Test;

/** Commands wait for buffers, and do not fail, when the host asks for more than the pool holds. */
class BufferPoolIT extends CleanRun {
    private static final String NQN = "nqn.2026-01.io.nvmeof:pool";

    /** A second instance, so that the shared one need not start again afterwards. */
    @Override
    protected void startService() {
        lab.service(1).start(Launch.STANDARD.with("NVMEOF_BUFFER_POOL_SIZE", "8MiB"));
    }

    @Test
    void sixtyFourMebibytesInFlightPassThroughEight() {
        Link link = fabrics.softRoce();
        Api small = lab.service(1).api();
        small.listen("bound", link.address(), Connect.PORT);
        small.export(NQN, Backend.newFile("pool", "64MiB"));

        try (Controller controller = host.connect(link.address(), NQN)) {
            assertThat(fio.verify(controller.disk(1), "--bs=1m", "--iodepth=64").bytesRead())
                    .isEqualTo(64 << 20);
        }
    }
}
