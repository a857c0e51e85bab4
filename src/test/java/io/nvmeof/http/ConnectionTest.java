package io.nvmeof.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import java.time.Duration;
import org.junit.jupiter.api.Test;

final class ConnectionTest {
    private static final Duration MOMENT = Duration.ofMillis(1);

    private long nanos;
    private final EmbeddedChannel channel = new EmbeddedChannel(new HttpRequestDecoder());
    private final Connection connection = new Connection(channel, () -> nanos);

    private boolean isOpenAfter(Duration time) {
        nanos += time.toNanos();
        connection.closeIfOverdue();
        channel.runPendingTasks();
        return channel.isOpen();
    }

    private void receive(String text) {
        channel.writeInbound(Unpooled.copiedBuffer(text, UTF_8));
    }

    private void setClientReading(boolean reading) {
        channel.unsafe().outboundBuffer().setUserDefinedWritability(1, reading);
        channel.runPendingTasks();
    }

    @Test
    void aPartOfARequestBuysNoTime() {
        assertThat(isOpenAfter(Connection.PATIENCE)).isTrue();
        receive("GET / HTTP/1.1\r\n");
        assertThat(isOpenAfter(MOMENT)).isFalse();
    }

    @Test
    void aRequestMayTakeAnyTimeAndTheNextMustComeSoon() {
        connection.begin();
        assertThat(isOpenAfter(Duration.ofHours(1))).isTrue();
        connection.end();
        assertThat(isOpenAfter(Connection.KEEP_ALIVE)).isTrue();
        assertThat(isOpenAfter(MOMENT)).isFalse();
    }

    @Test
    void aSlowReaderStaysAndOneWhoStopsGoes() {
        connection.begin();
        for (int piece = 0; piece < 3; piece++) {
            setClientReading(true);
            setClientReading(false);
            assertThat(isOpenAfter(Connection.PATIENCE)).isTrue();
        }
        assertThat(isOpenAfter(MOMENT)).isFalse();
    }

    @Test
    void onlyAnIdleConnectionPastItsGraceMakesRoom() {
        connection.begin();
        nanos += Connection.KEEP_ALIVE.toNanos();
        connection.makeRoom();
        assertThat(isOpenAfter(MOMENT)).isTrue();
        connection.end();
        connection.makeRoom();
        assertThat(isOpenAfter(Connection.GRACE.plus(MOMENT))).isTrue();
        connection.makeRoom();
        assertThat(isOpenAfter(Duration.ZERO)).isFalse();
    }

    @Test
    void requestsThatAreSentAheadAreLimited() {
        connection.begin();
        receive("GET / HTTP/1.1\r\n\r\n".repeat(1000));
        assertThat(channel.inboundMessages())
                .filteredOn(HttpRequest.class::isInstance)
                .hasSize(Connection.MAX_PIPELINED);
        assertThat(channel.isOpen()).isFalse();
    }
}
