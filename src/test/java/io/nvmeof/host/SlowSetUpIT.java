package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Wire;
import io.nvmeof.nvme.TargetLimits;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The guest has few processors, so its six I/O queues are each as slow to open as twenty of a large host's. */
@Tag("long")
class SlowSetUpIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:slow-set-up";
    private static final int IO_QUEUES = 6;

    @Test
    void aHostWhoseFirstQueueWaitsPastTheDeadlineGetsItsDisk() {
        Wire wire = fabrics.wire();
        api.listen("bound", wire.target().address(), Connect.PORT);
        api.export(NQN, Backend.memory("1MiB"));
        Duration each = TargetLimits.CONNECT_DEADLINE.plusSeconds(2).dividedBy(IO_QUEUES - 1);
        wire.delayAccepts(each);
        KernelLog log = host.markKernelLog();
        long start = System.nanoTime();

        Controller controller =
                host.connect(wire.connect(NQN).with("--nr-io-queues=2", "--nr-write-queues=2", "--nr-poll-queues=2"));

        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .as("the delay took effect")
                .isGreaterThan(each.multipliedBy(IO_QUEUES));
        wire.stopDelayingAccepts();
        assertThat(controller.attribute("queue_count")).isEqualTo(Integer.toString(IO_QUEUES + 1));
        assertThat(fio.verify(controller.disk(1), "--bs=64k").bytesRead()).isEqualTo(1 << 20);
        assertThat(log.trouble()).isEmpty();
    }
}
