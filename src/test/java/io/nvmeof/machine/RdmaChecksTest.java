package io.nvmeof.machine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On files that imitate the kernel's. */
class RdmaChecksTest {
    @TempDir
    Path root;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }

    private List<String> problems() {
        return new RdmaChecks(root)
                .run().stream()
                        .filter(finding -> finding.fix() != null)
                        .map(finding -> finding.state() + ": " + finding.fix())
                        .toList();
    }

    @Test
    void eachProblemHasItsFixUntilItIsMended() throws IOException {
        write("proc/self/limits", "Max locked memory         8388608              8388608              bytes");
        assertThat(problems())
                .satisfiesExactly(
                        modules -> assertThat(modules).isEqualTo("failed: modprobe rdma_ucm"),
                        memlock -> assertThat(memlock).startsWith("failed: ulimit -l unlimited"),
                        devices -> assertThat(devices).contains("RDMA driver"));

        write("proc/self/status", "CapEff:\t0000000000004000");
        write("sys/class/misc/rdma_cm", "");
        write("dev/infiniband/rdma_cm", "");
        write("sys/class/infiniband/mlx5_0/ports/1/state", "4: ACTIVE");
        write("sys/class/infiniband/mlx5_0/ports/1/gid_attrs/ndevs/0", "eth1");
        write("sys/class/infiniband_verbs/uverbs3/ibdev", "mlx5_0");
        write("sys/class/net/eth1/mtu", "1500");
        assertThat(problems())
                .satisfiesExactly(
                        node -> assertThat(node).endsWith("/dev/infiniband/uverbs3"),
                        mtu -> assertThat(mtu).startsWith("warning: ip link set eth1 mtu 9000"));

        write("dev/infiniband/uverbs3", "");
        write("sys/class/net/eth1/mtu", "9000");
        assertThat(problems()).isEmpty();
    }
}
