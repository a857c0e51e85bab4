package io.nvmeof.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Status;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.RdmaPrivateData;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.rig.Rig;
import io.nvmeof.sys.NativeException;
import java.nio.ByteBuffer;

/** The input is a connect request's private data. It gets a reject that blames it, or a queue that answers. */
public final class PrivateDataFuzzer {
    private PrivateDataFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws NativeException {
        try (var rig = new Rig()) {
            var queue = new HostQueue(rig.request(ByteBuffer.wrap(input), "192.0.2.2"));
            assertThat(input.length).isGreaterThanOrEqualTo(RdmaPrivateData.BYTES);
            assertThat(queue.status(Cmd.keepAlive())).isEqualTo(Status.retryable(Status.COMMAND_SEQUENCE_ERROR));
        } catch (QueueRefusedException refusal) {
            assertThat(refusal.status()).isNotEqualTo(RdmaRejectStatus.NO_RESOURCES);
            assertThat(refusal.getSuppressed())
                    .as("what the rig's closing found")
                    .isEmpty();
        }
    }
}
