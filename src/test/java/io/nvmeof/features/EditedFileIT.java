package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.Dhchap;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Reply;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import java.io.IOException;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What hosts find while a configuration file is edited. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EditedFileIT {
    private static final String DISK = "{nsid: 1, backend: {type: memory, size: 1M}}";
    private static final HostIdentity HOST = HostIdentity.named("host");
    private static final long MUST_AUTHENTICATE = 1 << 17;

    private Path file;
    private LocalService service;
    private Api api;
    private InetSocketAddress a;
    private InetSocketAddress b;

    @BeforeAll
    void listen(@TempDir Path folder) {
        file = folder.resolve("edited.yaml");
        service = new LocalService(folder)
                .with("NVMEOF_CONFIG_FILE", "optional:" + file)
                .start();
        api = service.api();
        a = service.listen("a");
        b = service.listen("b");
    }

    @AfterAll
    void stop() {
        service.close();
    }

    private static Reply connect(InetSocketAddress address, String nqn) {
        try (var queue = new HostQueue(TcpWire.dial(address))) {
            return queue.call(Cmd.connect(HOST, nqn, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES));
        }
    }

    private void await(String path, int status) {
        Wait.until(path + " answers " + status, () -> api.send("GET", path, "").status() == status);
    }

    @Test
    void aHostThatIsCommentedOutForAMomentStillNeedsItsKey() throws IOException {
        String nqn = "nqn.2026-01.io.nvmeof:commented";
        String entry = "/subsystems/" + nqn + "/hosts/" + HOST.nqn();
        String key = Dhchap.keyText(0, 32, 0x5a);
        String document = "subsystems:\n- nqn: " + nqn + "\n  hosts:\n  %s- " + HOST.nqn() + "\n";
        api.put("/subsystems/" + nqn, Map.of("hosts", List.of(Map.of("hostNqn", HOST.nqn(), "dhchapKey", key))));
        Files.writeString(file, document.formatted(""));
        Wait.until(
                "the file has the host", () -> api.get(entry).at("/status/file").isTextual());

        Files.writeString(file, document.formatted("# "));
        await(entry, 404);
        Files.writeString(file, document.formatted(""));
        await(entry, 200);

        assertThat(connect(a, nqn).result() & MUST_AUTHENTICATE).isNotZero();
        try (var queue = new HostQueue(TcpWire.dial(a))) {
            queue.ok(Cmd.connect(HOST, nqn, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES));
            new Dhchap(queue, HOST.nqn(), nqn).authenticate(DhchapKey.parse(key));
            queue.ok(Cmd.configure(Registers.CC_ENABLE));
        }
    }

    @Test
    void aDiskStaysReadOnlyWhileTheWriterPausesBeforeThatLine() throws IOException {
        String nqn = "nqn.2026-01.io.nvmeof:paused";
        String head = """
                subsystems:
                - nqn: %s
                  allowAnyHost: true
                  namespaces:
                  - nsid: 1
                    backend: {type: memory, size: 1M}
                """.formatted(nqn);
        Files.writeString(file, head + "    readOnly: true\n");
        await("/subsystems/" + nqn, 200);
        try (HostController controller = TcpWire.connect(a, HOST, nqn);
                Writer writer = Files.newBufferedWriter(file)) {
            writer.append(head).flush();
            Wait.until(
                    "the pause is seen",
                    () -> service.management("/q/health/ready").body().contains("still open for writing"));

            assertThat(controller.io().status(Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 0, 1)))
                    .isEqualTo(Status.NAMESPACE_WRITE_PROTECTED);
        }
    }

    @Test
    void aFileThatAddsADiskLeavesTheSubsystemItsListenersAndControllerIds() throws IOException {
        String nqn = "nqn.2026-01.io.nvmeof:added";
        api.put("/subsystems/" + nqn, Map.of("allowAnyHost", true, "listeners", List.of("a"), "controllerIdMin", 100));
        Files.writeString(file, "subsystems: [{nqn: '%s', namespaces: [%s]}]".formatted(nqn, DISK));
        await("/subsystems/" + nqn + "/namespaces/1", 200);

        assertThat(connect(b, nqn).status()).isNotZero();
        assertThat(connect(a, nqn).result()).isGreaterThanOrEqualTo(100);
    }
}
