package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Fused;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.LocalService;
import io.nvmeof.nvme.Struct;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Linux host cannot send fused commands, so the tests' own host does, to the packaged service and a real file. */
class FusedIT {
    @Test
    void racingIncrementsFromSeveralQueuesLoseNoUpdate(@TempDir Path folder) throws IOException {
        try (LocalService service =
                new LocalService(folder).with("NVMEOF_REACTORS", "2").start()) {
            InetSocketAddress address = service.listen("main");
            Path file = service.volumes().resolve("counter");
            service.api().export("counter", new Backend("file", file.toString(), "1MiB"));

            try (HostController a = TcpWire.connect(address, HostIdentity.named("a"), "counter");
                    HostController b = TcpWire.connect(address, HostIdentity.named("b"), "counter")) {
                Fused.Race race = Fused.race(List.of(a.io(), b.io(), a.addIoQueue(), b.addIoQueue()), 100);

                assertThat(race.counter()).isEqualTo(race.won());
                assertThat(race.lost()).isPositive();
                assertThat(new Struct(ByteBuffer.wrap(Files.readAllBytes(file))).u64(0))
                        .isEqualTo(race.won());
            }
        }
    }
}
