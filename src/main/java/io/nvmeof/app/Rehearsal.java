package io.nvmeof.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.StateFolder;
import io.quarkus.runtime.Quarkus;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Takes the service through a start and its first requests, so that the JVM can record what they load. It must run in
 * an empty folder of its own, with none of the user's settings. It uses free ports of loopback, and no RDMA device.
 */
final class Rehearsal {

    private static final String LOOPBACK = "127.0.0.1";
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final String SUBSYSTEM = "/api/v1/subsystems/nqn.2026-01.io.nvmeof:rehearsal";

    /** The PDU with which a host opens a connection: type 0, and 128 bytes of header and no more. */
    private static final byte[] GREETING = Arrays.copyOf(new byte[] {0, 0, (byte) 128, 0, (byte) 128}, 128);

    private final Path state = Path.of("state").toAbsolutePath();
    private final String token = UUID.randomUUID().toString();
    private final int apiPort;
    private final int managementPort;
    private final int listenerPort;

    private Rehearsal() throws IOException {
        InetAddress loopback = InetAddress.ofLiteral(LOOPBACK);
        try (var api = new ServerSocket(0, 1, loopback);
                var management = new ServerSocket(0, 1, loopback);
                var listener = new ServerSocket(0, 1, loopback)) {
            apiPort = api.getLocalPort();
            managementPort = management.getLocalPort();
            listenerPort = listener.getLocalPort();
        }
    }

    static boolean isUnderWay() {
        return Boolean.getBoolean("nvmeof.rehearsal");
    }

    /** Call it before Quarkus starts. It ends the process when it is done. */
    static void begin() throws IOException {
        Rehearsal rehearsal = new Rehearsal();
        rehearsal.prepare();
        Thread.ofPlatform().daemon().start(rehearsal::playAndEnd);
    }

    private void prepare() throws IOException {
        Map.of(
                        "nvmeof.state.dir", state.toString(),
                        "nvmeof.api.token", token,
                        "nvmeof.reactors", "1",
                        "nvmeof.config.file",
                                Files.writeString(Path.of("empty.yaml"), "subsystems: []")
                                        .toString(),
                        "quarkus.http.port", Integer.toString(apiPort),
                        "quarkus.management.port", Integer.toString(managementPort))
                .forEach(System::setProperty);
        try (StateFolder folder = StateFolder.open(Files.createDirectory(state))) {
            Path disk = Files.write(folder.createVolumesFolder().resolve("stored"), new byte[1 << 16]);
            String stored = """
            {"listeners": [{"name": "tcp", "transport": "tcp", "address": "127.0.0.1", "port": %s}],
             "subsystems": [{"nqn": "nqn.2026-01.io.nvmeof:rehearsal", "hosts": ["nqn.2026-01.io.nvmeof:host"],
               "namespaces": [{"nsid": 1, "backend": {"type": "null", "size": "1MiB"}},
                              {"nsid": 2, "backend": {"type": "memory", "size": "1MiB"}},
                              {"nsid": 3, "backend": {"type": "file", "path": %s}}]}]}
            """.formatted(listenerPort, new String(Documents.bytes(disk.toString()), UTF_8));
            Draft draft = new Draft(Configuration.EMPTY, Instant.now());
            draft.putConfig(Documents.bind((ObjectNode) new JsonMapper().readTree(stored), ConfigSpec.class), false);
            new ConfigStore(folder).save(draft.finish().after());
        }
    }

    private void playAndEnd() {
        try {
            awaitStart();
            play();
            loadOwnClasses();
            Quarkus.asyncExit(0);
        } catch (IOException | InterruptedException | URISyntaxException | RuntimeException | Error e) {
            System.err.println("The rehearsal failed: " + e);
            Runtime.getRuntime().halt(1);
        }
    }

    private void awaitStart() throws IOException, InterruptedException {
        for (long polls = PATIENCE.dividedBy(POLL); ; polls--) {
            try {
                send(managementPort, "GET", "/q/health/started", "");
                return;
            } catch (IOException notYet) {
                if (polls == 0) {
                    throw notYet;
                }
                Thread.sleep(POLL);
            }
        }
    }

    private void play() throws IOException {
        try (var host = new Socket(Proxy.NO_PROXY)) {
            host.connect(new InetSocketAddress(InetAddress.ofLiteral(LOOPBACK), listenerPort));
            host.setSoTimeout((int) PATIENCE.toMillis());
            host.getOutputStream().write(GREETING);
            host.getInputStream().readNBytes(GREETING.length);
        }
        Map<String, String> file = Map.of(
                "type",
                "file",
                "size",
                "64KiB",
                "path",
                state.resolve("volumes/made").toString());
        send(apiPort, "PUT", SUBSYSTEM + "/namespaces/4", new String(Documents.bytes(Map.of("backend", file)), UTF_8));
        send(apiPort, "GET", SUBSYSTEM, "");
        send(apiPort, "DELETE", SUBSYSTEM + "/namespaces/4?purge=true", "");
        send(apiPort, "GET", "/api/v1/config", "");
        for (String path : List.of("/q/health/live", "/q/health/ready", "/q/metrics")) {
            send(managementPort, "GET", path, "");
        }
    }

    private void send(int port, String method, String path, String body) throws IOException {
        var request = (HttpURLConnection)
                URI.create("http://" + LOOPBACK + ":" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        request.setRequestMethod(method);
        request.setReadTimeout((int) PATIENCE.toMillis());
        request.setRequestProperty("Authorization", "Bearer " + token);
        request.setRequestProperty("Accept", "*/*");
        if (!body.isEmpty()) {
            request.setRequestProperty("Content-Type", "application/json");
            request.setDoOutput(true);
            request.getOutputStream().write(body.getBytes(UTF_8));
        }
        try (InputStream reply = request.getInputStream()) {
            reply.readAllBytes();
        }
    }

    /** For what is not rehearsed, RDMA above all. Nothing is initialised. */
    private static void loadOwnClasses() throws IOException, URISyntaxException {
        URI own = Rehearsal.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI();
        try (var jar = new JarFile(new File(own))) {
            jar.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.endsWith(".class"))
                    .map(name -> name.replace(".class", "").replace('/', '.'))
                    .forEach(Rehearsal::load);
        }
    }

    private static void load(String className) {
        try {
            Class.forName(Rehearsal.class.getModule(), className);
        } catch (NoClassDefFoundError onlyForANativeImage) {
            // A JVM never needs it.
        }
    }
}
