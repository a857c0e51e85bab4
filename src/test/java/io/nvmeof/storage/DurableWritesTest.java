package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DurableWritesTest {
    @ParameterizedTest
    @EnumSource
    void theLossOfAnyOneStepShows(PowerCutIT.Store store) {
        DurableWrites writes = store.writes(PowerCutIT.STEPS);
        for (int step = 0; step < PowerCutIT.STEPS; step++) {
            byte[] before = step == 0 ? new byte[DurableWrites.DISK_BYTES] : writes.after(step - 1);

            assertThat(writes.lostBlocks(before, step, false))
                    .as("step " + step)
                    .isNotEmpty();
            assertThat(writes.lostBlocks(writes.after(step), step, false)).isEmpty();
        }
    }
}
