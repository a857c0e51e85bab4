package io.nvmeof.deploy;

import io.nvmeof.lab.GuestTest;

/** The base of a guest test that starts the target in its own way, on the ports of the lab's first service. */
abstract class OwnServiceTest extends GuestTest {
    /** The shared service, left by an earlier class, would answer in its place. */
    @Override
    protected final void startService() {
        if (service.isRunning()) {
            service.kill();
        }
    }
}
