package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Link;
import org.junit.jupiter.api.Test;

/** Commands wait for buffers, and do not fail, when the host asks for more than its share of the pool. */
class BufferPoolIT extends CleanRun {
    private static final String NQN = "nqn.2026-01.io.nvmeof:pool";

    @Test
    void sixtyFourMebibytesInFlightWaitTheirTurn() {
        Link link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
        api.export(NQN, Backend.newFile("pool", "64MiB"));
        double before = waits();

        try (Controller controller =
                host.connect(Connect.to(link.address(), NQN).patient().with("--nr-io-queues=1"))) {
            assertThat(fio.verify(controller.disk(1), "--bs=1m", "--iodepth=64").bytesRead())
                    .isEqualTo(64 << 20);
        }

        assertThat(waits()).isGreaterThan(before);
    }

    private double waits() {
        return service.metrics().sum("nvmeof_buffer_pool_waits_total");
    }
}
