package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.namespace.NamespaceDefinition;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import io.nvmeof.sys.NativeException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteZeroesTest extends RigTest {
    private static final int MOST_BLOCKS = 65_536;

    /** SPDK sends as many blocks as the field holds, whatever Identify advises. */
    @ParameterizedTest
    @ValueSource(ints = {512, 1024, 2048, 4096})
    void theLargestCommandClearsExactlyItsBlocks(int blockBytes) throws NativeException {
        long bytes = 2L * MOST_BLOCKS * blockBytes;
        store.grow(bytes);
        rig.serve(rig.namespace(
                new NamespaceDefinition(Rig.NQN, 1, new UUID(1, 1), new UUID(2, 1), 1, blockBytes, false, false, bytes),
                store,
                new Reservations(ReservationState.NONE, _ -> CompletableFuture.completedFuture(null))));
        HostQueue io = rig.connect().io();
        int[] edges = {0, 1, MOST_BLOCKS, MOST_BLOCKS + 1};
        for (int block : edges) {
            io.ok(Cmd.blocks(Opcodes.Nvm.WRITE, 1, block, 1).sending(Rig.filled(blockBytes, 1)));
        }

        io.ok(Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 1, MOST_BLOCKS));

        assertThat(IntStream.of(edges)
                        .map(block -> io.ok(Cmd.blocks(Opcodes.Nvm.READ, 1, block, 1)
                                        .receiving(blockBytes))
                                .bytes()[blockBytes - 1]))
                .containsExactly(1, 0, 0, 1);
    }
}
