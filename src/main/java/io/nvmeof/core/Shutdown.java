package io.nvmeof.core;

import io.nvmeof.core.namespace.NamespaceFlush;
import io.nvmeof.nvme.Registers;
import java.util.List;

/** A controller's shutdown. The host polls until it is complete, which promises that its writes are durable. */
public final class Shutdown {
    private final Controller controller;
    private boolean flushing;
    private boolean askedAgain;

    Shutdown(Controller controller) {
        this.controller = controller;
    }

    public void begin() {
        controller.setRegisters(
                controller.configuration(), controller.statusRegister() | Registers.CSTS_SHUTDOWN_OCCURRING);
        flush();
    }

    /** One at a time, or a host that resets and shuts down again and again would pile flushes up on a hung disk. */
    private void flush() {
        askedAgain = flushing;
        if (!flushing) {
            flushing = true;

            NamespaceFlush.all(
                    controller.reactor(),
                    controller.ioQueues().everClaimed()
                            ? controller.namespaces().all()
                            : List.of(),
                    this::onFlushed);
        }
    }

    private void onFlushed(boolean succeeded) {
        flushing = false;
        int status = controller.statusRegister();
        if ((status & Registers.CSTS_SHUTDOWN) != Registers.CSTS_SHUTDOWN_OCCURRING) {
            return;
        }
        if (askedAgain) {
            flush();
        } else {
            controller.setRegisters(
                    controller.configuration(),
                    succeeded
                            ? (status & ~Registers.CSTS_SHUTDOWN) | Registers.CSTS_SHUTDOWN_COMPLETE
                            : status | Registers.CSTS_FATAL);
        }
    }
}
