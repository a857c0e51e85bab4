package io.nvmeof.badhost;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Struct;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Adds what only a host on RDMA can get wrong. */
abstract class RdmaBadHostCases extends BadHostCases {
    private static final int SGL_KEY = 35;

    @Override
    Set<Integer> sglTypesOfHostMemory() {
        return Set.of(Command.SGL_KEYED, Command.SGL_KEYED_INVALIDATE);
    }

    @Test
    void aWrongKeyOrAddressCostsItsQueueAloneAndWritesNothing() {
        HostController controller = connect();
        controller.io().ok(Cmd.write(1, 0, filled(1024, 7)));
        Consumer<Struct> wrongKey = entry -> entry.u32(SGL_KEY, entry.u32(SGL_KEY) ^ 0x55_0000);

        for (Cmd command : List.of(
                write(wrongKey),
                read(wrongKey),
                write(entry -> entry.u64(SGL_ADDRESS, -512)),
                read(wrongKey.andThen(entry -> entry.u8(SGL_TYPE, Command.SGL_KEYED_INVALIDATE))))) {
            HostQueue io = controller.addIoQueue();
            io.submit(command);
            assertLost(io.wire());
        }

        assertThat(controller.io().ok(Cmd.read(1, 0, 1024)).bytes()).containsOnly(7);
    }
}
