package io.nvmeof.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class IdlePortTest {
    @Test
    void aPortIsSweptOnlyWhileItHasAConnection() {
        EmbeddedChannel port = new EmbeddedChannel(new ConnectionLimit(4));
        port.freezeTime();
        assertThat(port.runScheduledPendingTasks()).isNegative();

        EmbeddedChannel connection = new EmbeddedChannel();
        port.writeInbound(connection);
        port.advanceTimeBy(1, TimeUnit.SECONDS);
        assertThat(port.runScheduledPendingTasks()).isPositive();

        var _ = connection.close();
        port.runPendingTasks();
        port.advanceTimeBy(1, TimeUnit.SECONDS);
        assertThat(port.runScheduledPendingTasks()).isNegative();
    }
}
