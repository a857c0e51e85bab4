package io.nvmeof.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Api;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** The base of a test of the packaged service's routes, with no RDMA device. Each test starts with one empty subsystem. */
@ExtendWith(SharedService.Resolver.class)
abstract class ApiTest {
    static final String S = "/subsystems/testnqn";
    static final String NS = S + "/namespaces/";

    LocalService service;
    Api api;
    Path folder;
    Path volumes;

    @BeforeEach
    final void startAfresh(SharedService shared) throws IOException {
        service = shared.service();
        api = service.api();
        folder = shared.folder();
        volumes = shared.volumes();
        api.put("/config?force=true", "{}");
        api.delete("/drain");
        api.put(S, "{}");
        try (Stream<Path> files = Files.list(volumes)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
    }

    /** Sends JSON that is written with single quotes. */
    final Reply send(String method, String path, String body, String... header) {
        return api.send(
                method, path, body.replace('\'', '"'), header.length == 0 ? Map.of() : Map.of(header[0], header[1]));
    }

    final Reply put(String path, String body) {
        return send("PUT", path, body);
    }

    final String backend(Object path, String more) {
        return "'backend': {'type': 'file', 'path': '" + volumes.resolve(path.toString()) + "'" + more + "}";
    }

    final String file(Object path) {
        return "{" + backend(path, "") + "}";
    }

    final String file(Object path, String size) {
        return "{" + backend(path, ", 'size': '" + size + "'") + "}";
    }

    static void assertProblem(Reply reply, int status, String... words) {
        assertThat(reply.status()).as("%s", reply).isEqualTo(status);
        assertThat(reply.headers().firstValue("Content-Type").orElseThrow()).startsWith("application/problem+json");
        assertThat(reply.json().get("status").asInt()).isEqualTo(status);
        assertThat(reply.json().get("detail").asText()).contains(words);
    }

    final Socket request(String line, String... headers) throws IOException {
        Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), service.address().getPort());
        socket.setSoTimeout((int) Wait.DEADLINE.toMillis());
        socket.getOutputStream()
                .write((line + " HTTP/1.1\r\nHost: test\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                        .getBytes(UTF_8));
        return socket;
    }

    static BufferedReader reader(Socket socket) throws IOException {
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }
}
