package io.nvmeof.lab;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The base of a test class that uses the guest; name it {@code *IT}. The class begins with a running service, an empty
 * configuration and no RDMA device, and need not clean up. One instance runs all its tests, so {@code @BeforeAll}
 * methods are not static.
 */
@Tag("guest")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(KeepLogsOnFailure.class)
public abstract class GuestTest {
    protected final Lab lab = SharedLab.get();
    protected final Guest guest = lab.guest();
    protected final Service service = lab.service();
    protected final Api api = service.api();
    protected final Fabrics fabrics = lab.fabrics();
    protected final Host host = lab.host();
    protected final Disks disks = lab.disks();
    protected final Fio fio = lab.fio();

    /** Runs before the class's own set-up. Override it to start the service in another way, or not at all. */
    protected void startService() {
        service.ensureRunning(Launch.STANDARD);
    }

    @BeforeAll
    protected final void enterLab() {
        startService();
    }

    @AfterAll
    protected final void leaveLab() {
        try {
            lab.reset();
        } catch (RuntimeException | AssertionError e) {
            // The next class gets a new guest, so that one fault does not fail all the rest.
            try (lab) {
                lab.saveLogs("reset");
            }
            throw e;
        }
    }
}
