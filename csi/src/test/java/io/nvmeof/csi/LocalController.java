package io.nvmeof.csi;

import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.Program;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** The packaged driver outside the guest, as a controller for some targets. */
final class LocalController implements AutoCloseable {
    final Driver driver;
    private final Map<String, String> environment;
    private final Program relay;
    private Program process;

    /** @param targets by {@code NAME} or {@code NAME@ZONE} */
    LocalController(Path folder, String token, Map<String, URI> targets) throws IOException {
        Path socket = folder.resolve("csi.sock");
        environment = Map.of(
                "NVMEOF_CSI_SOCKET",
                socket.toString(),
                "NVMEOF_CSI_TOKEN_FILE",
                Files.writeString(folder.resolve("token"), "\ufeff# The old one\r\nrevoked\r\n " + token + " \r\n")
                        .toString(),
                "NVMEOF_CSI_TARGETS",
                targets.entrySet().stream().map(Object::toString).collect(Collectors.joining(", ")));
        int port = FreePorts.find(1).getFirst();
        relay = Program.start(
                Map.of(), "socat", "TCP-LISTEN:" + port + ",bind=127.0.0.1,fork,reuseaddr", "UNIX-CONNECT:" + socket);
        driver = new Driver(port);
        start();
    }

    void start() {
        process = Program.start(environment, Driver.COMMAND);
        driver.awaitReady();
    }

    void kill() {
        process.close();
    }

    String log() {
        return process.text();
    }

    @Override
    public void close() {
        driver.close();
        kill();
        relay.close();
    }
}
