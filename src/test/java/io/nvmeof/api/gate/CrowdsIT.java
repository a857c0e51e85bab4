package io.nvmeof.api.gate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Api;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.ServiceLog;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many clients at once, against a quarter of the most namespaces in a quarter of the shipped heap. */
final class CrowdsIT {
    private static final int SUBSYSTEMS = 256;
    private static final int NAMESPACES_EACH = 32;
    private static final String TOKEN = "Authorization: Bearer " + LocalService.TOKEN;
    private static final String REFERRAL = "{\"address\": \"127.0.0.1\"}";

    private static LocalService service;
    private static Api api;

    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start(@TempDir Path folder) {
        service = new LocalService(folder)
                .with("_JAVA_OPTIONS", "-Xms128m -Xmx128m -XX:+ExitOnOutOfMemoryError")
                .withDescriptors(16_384);
        api = service.start().api();
        var namespaces = IntStream.rangeClosed(1, NAMESPACES_EACH)
                .mapToObj(nsid -> Map.of("nsid", nsid, "backend", Backend.nothing("1GiB")))
                .toList();
        var subsystems = IntStream.range(0, SUBSYSTEMS)
                .mapToObj(i -> Map.of("nqn", "nqn.2026-01.com.example:disks-" + i, "namespaces", namespaces))
                .toList();
        api.put("/config", Map.of("subsystems", subsystems));
    }

    @AfterEach
    void isUnharmed() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        assertHealthy();
        api.get("/version");
        assertThat(ServiceLog.withoutSlowThreads(service.log())).doesNotContain("ERROR", "Exception");
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    private static void assertHealthy() {
        service.management("/q/health/live").orThrow();
        service.management("/q/health/ready").orThrow();
    }

    @Test
    void scrapesAndListsAtOnceAreAllAnswered() {
        List<Socket> scrapes = open(96, _ -> get(service.managementAddress(), "/q/metrics"));
        List<Socket> lists =
                open(24, i -> get(service.address(), i % 2 == 0 ? "/api/v1/subsystems" : "/api/v1/config"));
        List<CompletableFuture<String>> replies =
                sockets.stream().map(CrowdsIT::drain).toList();

        assertThat(replies)
                .hasSize(scrapes.size() + lists.size())
                .map(CompletableFuture::join)
                .containsOnly("200");
        assertThat(api.get("/subsystems").findValues("nsid")).hasSize(SUBSYSTEMS * NAMESPACES_EACH);
        assertThat(service.metrics().samples("nvmeof_namespace_available")).hasSize(SUBSYSTEMS * NAMESPACES_EACH);
    }

    @Test
    void aThousandChangesWaitTheirTurnAndSucceed() {
        open(1000, i -> put("/referrals/r" + i % 10, REFERRAL.length(), REFERRAL));
        assertHealthy();

        assertThat(sockets)
                .map(CrowdsIT::status)
                .containsOnly("200", "201")
                .filteredOn("201"::equals)
                .hasSize(10);
    }

    @Test
    void largeBodiesTakeTurnsForTheHeap() {
        String body = Json.write(Map.of("model", "large")) + " ".repeat(7 << 20);
        List<CompletableFuture<String>> replies = IntStream.range(0, 24)
                .mapToObj(_ -> CompletableFuture.supplyAsync(
                        () -> status(put("/subsystems/nqn.2026-01.com.example:disks-0", body.length(), body)),
                        Thread::startVirtualThread))
                .toList();

        assertThat(replies).map(CompletableFuture::join).containsOnly("200");
    }

    @Test
    void bodiesThatStallHoldUpNobody() throws IOException {
        open(210, _ -> put("/config", 30 << 20, "{"));
        List<Socket> stalled = open(210, _ -> put("/referrals/stalled", REFERRAL.length(), "{"));
        assertHealthy();
        api.put("/referrals/prompt", REFERRAL);

        for (Socket socket : stalled) {
            socket.getOutputStream().write(REFERRAL.substring(1).getBytes(UTF_8));
        }
        assertThat(stalled).map(CrowdsIT::status).isSubsetOf("200", "201", "408");
    }

    @Test
    void clientsThatLeaveInMidReplyAreNoErrorAndKeepNoPlace() throws IOException {
        for (int i = 0; i < 40; i++) {
            for (Socket socket : List.of(
                    get(service.address(), "/api/v1/subsystems"), get(service.managementAddress(), "/q/metrics"))) {
                assertThat(status(socket)).isEqualTo("200");
                socket.close();
            }
        }
        assertThat(api.get("/subsystems")).hasSize(SUBSYSTEMS);
    }

    @Test
    @Tag("long")
    void whatStallsIsEnded() throws IOException {
        Socket silent = send(service.managementAddress(), "GET /q/he");
        Socket body = put("/referrals/never", REFERRAL.length(), "{");

        assertThat(status(body)).isEqualTo("408");
        assertThat(silent.getInputStream().read()).isEqualTo(-1);
    }

    private static List<Socket> open(int count, IntFunction<Socket> each) {
        return IntStream.range(0, count).mapToObj(each).toList();
    }

    private Socket get(URI port, String path) {
        return send(port, "GET " + path + " HTTP/1.1\r\nHost: test\r\nConnection: close\r\n" + TOKEN + "\r\n\r\n");
    }

    private Socket put(String path, int length, String begun) {
        return send(
                service.address(),
                "PUT /api/v1" + path + " HTTP/1.1\r\nHost: test\r\n" + TOKEN + "\r\nContent-Length: " + length
                        + "\r\n\r\n" + begun);
    }

    private Socket send(URI port, String text) {
        try {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port.getPort());
            sockets.add(socket);
            socket.setSoTimeout((int) Wait.DEADLINE.toMillis());
            socket.getOutputStream().write(text.getBytes(UTF_8));
            return socket;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String status(Socket socket) {
        try {
            return new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8)
                    .replace("HTTP/1.1 ", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads the whole reply, and gives its status. */
    private static CompletableFuture<String> drain(Socket socket) {
        return CompletableFuture.supplyAsync(
                () -> {
                    String status = status(socket);
                    try (InputStream in = socket.getInputStream()) {
                        in.transferTo(OutputStream.nullOutputStream());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                    return status;
                },
                Thread::startVirtualThread);
    }
}
