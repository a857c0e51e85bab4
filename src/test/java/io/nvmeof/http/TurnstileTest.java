package io.nvmeof.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A turnstile with room for a weight of 3 and for two that wait. A request's path is its weight. */
final class TurnstileTest {
    private final Turnstile turnstile = new Turnstile("tests", 3, 2);
    private final Vertx vertx = Vertx.vertx();
    private final BlockingQueue<Future<Turnstile.Turn>> entered = new LinkedBlockingQueue<>();
    private final List<Socket> clients = new ArrayList<>();
    private int port;

    @BeforeEach
    void serve() {
        Router router = Router.router(vertx);
        router.get("/:weight")
                .handler(context ->
                        entered.add(turnstile.enter(context, Integer.parseInt(context.pathParam("weight")))));
        port = await(vertx.createHttpServer()
                        .requestHandler(router)
                        .listen(0, InetAddress.getLoopbackAddress().getHostAddress()))
                .result()
                .actualPort();
    }

    @AfterEach
    void stop() throws IOException {
        for (Socket client : clients) {
            client.close();
        }
        await(vertx.close());
    }

    private Future<Turnstile.Turn> request(int weight) throws IOException {
        clients.add(new Socket(InetAddress.getLoopbackAddress(), port));
        clients.getLast().getOutputStream().write(("GET /" + weight + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
        Wait.until("the request has come", () -> !entered.isEmpty());
        return entered.remove();
    }

    private static <T> Future<T> await(Future<T> future) {
        Wait.until("it has ended", future::isComplete);
        return future;
    }

    @Test
    void aLightRequestDoesNotOvertakeAHeavyOneAndAFullQueueRefusesAtOnce() throws IOException {
        Turnstile.Turn first = await(request(2)).result();
        Future<Turnstile.Turn> heavy = request(3);
        Future<Turnstile.Turn> light = request(1);
        assertThat(request(1).cause())
                .hasMessage("2 tests are waiting already")
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.status()).isEqualTo(503));

        first.end();
        Turnstile.Turn second = await(heavy).result();
        assertThat(light.isComplete()).isFalse();
        second.end();
        assertThat(await(light).succeeded()).isTrue();
    }

    @Test
    void aClientThatLeavesGivesUpItsPlaceInTheQueueButNotWorkThatHasBegun() throws IOException {
        Turnstile.Turn running = await(request(3)).result();
        Future<Turnstile.Turn> abandoned = request(1);
        clients.getFirst().close();
        clients.getLast().close();
        assertThat(await(abandoned).failed()).isTrue();

        List<Future<Turnstile.Turn>> later = List.of(request(1), request(1));
        assertThat(later).noneMatch(Future::isComplete);
        running.end();
        assertThat(later).allMatch(turn -> await(turn).succeeded());
    }
}
