package io.nvmeof.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A service outside the guest, with all that tests of volumes ask of it. Bodies are JSON in single quotes. */
final class VolumeNode implements AutoCloseable {
    static final int MIB = 1 << 20;
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    final LocalService service;
    private InetSocketAddress listener;
    private int hosts;

    VolumeNode(LocalService unstarted) {
        service = unstarted.start();
    }

    /** Seeded, with a hole in every third MiB. */
    static byte[] content(int bytes, long seed) {
        byte[] data = new byte[bytes];
        new Random(seed).nextBytes(data);
        for (int at = MIB; at < bytes; at += 3 * MIB) {
            Arrays.fill(data, at, Math.min(bytes, at + MIB), (byte) 0);
        }
        return data;
    }

    static void assertProblem(Reply reply, int status, String... words) {
        assertThat(reply.status()).as("%s", reply).isEqualTo(status);
        assertThat(reply.json().get("detail").asText()).contains(words);
    }

    Reply send(String method, String path, String body) {
        return service.api().send(method, path, body.replace('\'', '"'));
    }

    JsonNode put(String path, String body) {
        return send("PUT", path, body).orThrow().json();
    }

    JsonNode get(String path) {
        return service.api().get(path);
    }

    void delete(String path) {
        service.api().delete(path);
    }

    /** Sends a request that has something copied, and waits until that is ready. */
    void copy(String method, String path, String body) {
        send(method, path, body).orThrow();
        awaitReady(path.replaceFirst("/snapshots/[^/]+/rollback", ""));
    }

    void awaitReady(String path) {
        JsonNode status = Wait.until(path + " is copied")
                .until(
                        () -> get(path).get("status"),
                        now -> !now.get("state").asText().equals("copying"));
        assertThat(status.get("state").asText()).as("%s", status).isEqualTo("ready");
    }

    void create(String volume, String pool, byte[] data) {
        put("/volumes/" + volume, "{'pool': '%s', 'size': %d}".formatted(pool, data.length));
        upload("/volumes/" + volume + "/data", data).orThrow();
    }

    /** Gives each volume a namespace of a subsystem that any host may use. */
    void export(String nqn, String... volumes) {
        put("/subsystems/" + nqn, "{'allowAnyHost': true}");
        for (String volume : volumes) {
            send(
                            "POST",
                            "/subsystems/" + nqn + "/namespaces",
                            "{'backend': {'type': 'volume', 'volume': '" + volume + "'}}")
                    .orThrow();
        }
    }

    void enable(String nqn, boolean enabled) {
        send("PATCH", "/subsystems/" + nqn + "/namespaces/1", "{'enabled': " + enabled + "}")
                .orThrow();
    }

    JsonNode namespace(String nqn) {
        return get("/subsystems/" + nqn + "/namespaces/1");
    }

    /** As a new host, since one that knew an earlier disk under an id would have to scan first. */
    HostController connect(String nqn) {
        if (listener == null) {
            listener = service.listen("main");
        }
        return TcpWire.connect(listener, HostIdentity.named("host-" + ++hosts), nqn);
    }

    HttpResponse<byte[]> transfer(String method, String path, byte[] body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(service.address().resolve("/api/v1" + path))
                .timeout(Wait.DEADLINE)
                .header("Authorization", "Bearer " + LocalService.TOKEN)
                .method(
                        method,
                        body.length == 0
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofByteArray(body));
        try {
            return CLIENT.send(
                    (headers.length == 0 ? request : request.headers(headers)).build(),
                    HttpResponse.BodyHandlers.ofByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    HttpResponse<byte[]> fetch(String path, String... headers) {
        return transfer("GET", path, new byte[0], headers);
    }

    byte[] download(String path) {
        HttpResponse<byte[]> reply = fetch(path);
        assertThat(reply.statusCode()).as(() -> new String(reply.body(), UTF_8)).isEqualTo(200);
        return reply.body();
    }

    /** A failure names the first byte that differs, and not millions. */
    void assertHolds(String image, byte[] data) {
        assertThat(Arrays.mismatch(download("/volumes/" + image + "/data"), data))
                .as("where %s differs", image)
                .isEqualTo(-1);
    }

    Reply upload(String path, byte[] body, String... headers) {
        HttpResponse<byte[]> reply = transfer("PUT", path, body, headers);
        return new Reply("PUT " + path, reply.statusCode(), reply.headers(), new String(reply.body(), UTF_8));
    }

    /** Sends a request's head, and leaves the rest to the caller. */
    Socket begin(String method, String path, String... headers) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(64 << 10);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), service.address().getPort()));
        socket.setSoTimeout((int) Wait.DEADLINE.toMillis());
        String lines = Stream.concat(
                        Stream.of(
                                method + " /api/v1" + path + " HTTP/1.1",
                                "Host: test",
                                "Connection: close",
                                "Authorization: Bearer " + LocalService.TOKEN),
                        Stream.of(headers))
                .collect(Collectors.joining("\r\n", "", "\r\n\r\n"));
        socket.getOutputStream().write(lines.getBytes(UTF_8));
        return socket;
    }

    /** The names of all files in the default pool. */
    List<String> files() {
        return Stream.of(service.volumes().toFile().list()).sorted().toList();
    }

    /** Deletes every subsystem, volume and pool. */
    void clear() {
        get("/subsystems")
                .forEach(subsystem ->
                        delete("/subsystems/" + subsystem.get("nqn").asText()));
        get("/volumes")
                .forEach(volume -> Wait.until(
                        "a volume can be deleted",
                        () -> send("DELETE", "/volumes/" + volume.get("name").asText() + "?force=true&purge=true", "")
                                        .status()
                                == 204));
        put("/pools/default", "{}");
    }

    @Override
    public void close() {
        service.close();
    }
}
