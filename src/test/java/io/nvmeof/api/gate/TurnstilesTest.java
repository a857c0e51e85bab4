package io.nvmeof.api.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.http.Turnstile;
import io.nvmeof.lab.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests get their turn, and never end it, as if they waited for a hung mount. */
class TurnstilesTest {
    private static final int CROWD = 40;

    @ParameterizedTest
    @ValueSource(strings = {"application/json", "application/yaml"})
    void aHostIsRevokedPastACrowdOfOtherChanges(String contentType) {
        Vertx vertx = Vertx.vertx();
        try {
            Turnstiles turnstiles = new Turnstiles();
            List<Future<Turnstile.Turn>> turns = new CopyOnWriteArrayList<>();
            Router router = Router.router(vertx);
            router.route().handler(context -> turns.add(turnstiles.enter(context, 0)));
            int port = await(vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1"))
                    .actualPort();
            HttpClient client = vertx.createHttpClient(new HttpClientOptions().setMaxPoolSize(CROWD + 1));
            BiConsumer<HttpMethod, String> send =
                    (method, path) -> client.request(method, port, "127.0.0.1", "/api/v1/subsystems/s" + path)
                            .onSuccess(request -> request.putHeader("Content-Type", contentType)
                                    .end());

            IntStream.range(0, CROWD).forEach(nsid -> send.accept(HttpMethod.PUT, "/namespaces/" + nsid));
            Wait.until("the crowd is there", () -> turns.size() == CROWD);
            send.accept(HttpMethod.DELETE, "/hosts/h");

            Wait.until(
                    "the revoking has its turn",
                    () -> turns.size() > CROWD && turns.getLast().succeeded());
            assertThat(turns).anyMatch(turn -> !turn.isComplete());
        } finally {
            await(vertx.close());
        }
    }

    private static <T> T await(Future<T> result) {
        return result.toCompletionStage().toCompletableFuture().join();
    }
}
