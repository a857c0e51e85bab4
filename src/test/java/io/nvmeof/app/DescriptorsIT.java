package io.nvmeof.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.sys.Descriptors;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The service with few file descriptors. */
final class DescriptorsIT {
    private static final int LIMIT = 768;
    private static final int MOST_FILES = (int) new Descriptors(LIMIT).backends(1);
    private static final String NAMESPACES = "/subsystems/s/namespaces/";

    @Test
    void whatWasAcknowledgedStartsAndSilentConnectionsKeepNobodyOut(@TempDir Path folder) throws IOException {
        try (LocalService service =
                new LocalService(folder).with("NVMEOF_REACTORS", "1").withDescriptors(LIMIT)) {
            service.start();
            var namespaces = IntStream.rangeClosed(1, MOST_FILES)
                    .mapToObj(nsid -> Map.of("nsid", nsid, "backend", file(service, nsid)))
                    .toList();
            service.api().put("/subsystems/s", Map.of("namespaces", namespaces));
            Reply refused = service.api().send("PUT", NAMESPACES + 999, Map.of("backend", file(service, 999)));
            assertThat(refused.status()).isEqualTo(507);
            assertThat(refused.body()).contains(LIMIT + " file descriptors", "LimitNOFILE");
            assertThat(service.volumes().resolve("999")).doesNotExist();

            service.kill();
            assertThat(available(service.start())).isEqualTo(MOST_FILES);
            servesBesideSilentConnections(service);

            service.kill();
            service.withDescriptors(MOST_FILES + 20).start();
            assertThat(available(service)).isBetween(1.0, MOST_FILES - 1.0);
            assertThat(service.management("/q/health/ready").body()).contains("LimitNOFILE");
            service.api().delete(NAMESPACES + 1);
        }
    }

    private static void servesBesideSilentConnections(LocalService service) throws IOException {
        List<Socket> silent = new ArrayList<>();
        try {
            for (URI port : List.of(service.managementAddress(), service.address())) {
                for (int i = 0; i < LIMIT / 2; i++) {
                    silent.add(new Socket(InetAddress.getLoopbackAddress(), port.getPort()));
                }
            }
            service.management("/q/health/live").orThrow();
            service.api().patch(NAMESPACES + 1, Map.of("enabled", false));
            service.api().patch(NAMESPACES + 1, Map.of("enabled", true));
            assertThat(available(service)).isEqualTo(MOST_FILES);
            assertThat(service.log()).doesNotContain("Too many open files");
        } finally {
            for (Socket socket : silent) {
                socket.close();
            }
        }
    }

    private static Backend file(LocalService service, int nsid) {
        return new Backend(
                "file", service.volumes().resolve(Integer.toString(nsid)).toString(), "1MiB");
    }

    private static double available(LocalService service) {
        return service.metrics().sum("nvmeof_namespaces", "\"available\"");
    }
}
