package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.sys.rdma.RdmaSysfs;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.PortCounter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortCountersTest {
    @Test
    void itReadsTheCountersThatADriverHas(@TempDir Path classes) throws IOException {
        Map<String, String> files = Map.of(
                "hw_counters/out_of_sequence", "7\n",
                "hw_counters/rx_write_requests", "900\n",
                "counters/symbol_error", "N/A (no PMA)\n",
                "cm_rx_duplicates/req", "2\n");
        for (var file : files.entrySet()) {
            Path path = classes.resolve("infiniband/mlx5_0/ports/1").resolve(file.getKey());
            Files.createDirectories(path.getParent());
            Files.writeString(path, file.getValue());
        }

        assertThat(PortCounters.read(new RdmaSysfs(classes), List.of(device("mlx5_0"), device("gone"))))
                .containsExactly(
                        new PortCounter("mlx5_0", 1, "cm_rx_duplicates_req", 2),
                        new PortCounter("mlx5_0", 1, "out_of_sequence", 7));
    }

    private static DeviceStatus device(String name) {
        var port = new DeviceStatus.Port(1, "active", "ethernet", 4096, List.of());
        return new DeviceStatus(
                name, "", "roce", DeviceStatus.State.ACTIVE, null, List.of(port), List.of(), List.of(), 0);
    }
}
