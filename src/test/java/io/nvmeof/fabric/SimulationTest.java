package io.nvmeof.fabric;

import org.junit.jupiter.api.Test;

class SimulationTest {
    /** {@code -Dfabric.seed} and {@code -Dfabric.schedules} choose other schedules, or more. */
    @Test
    void theFabricHealsAndLeaksNothingInEverySchedule() {
        Schedule.runAll(Long.getLong("fabric.seed", 0), Integer.getInteger("fabric.schedules", 10_000));
    }
}
