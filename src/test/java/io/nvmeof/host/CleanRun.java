package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.KernelLog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A guest test in which nothing should go wrong, so the host's log must show no time-out, recovery or I/O error. */
abstract class CleanRun extends GuestTest {
    private KernelLog kernelLog;

    @BeforeEach
    void markKernelLog() {
        kernelLog = host.markKernelLog();
    }

    @AfterEach
    void hostSawNoTrouble() {
        assertThat(kernelLog.trouble()).isEmpty();
    }
}
