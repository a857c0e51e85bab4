package io.nvmeof.lab;

import org.jspecify.annotations.Nullable;

/** The one lab of a test run. It boots on first use, and again only if it was lost. */
final class SharedLab {
    private static @Nullable Lab lab;

    private SharedLab() {}

    static synchronized Lab get() {
        if (lab == null || !lab.guest().isUp()) {
            lab = Lab.boot();
            Runtime.getRuntime().addShutdownHook(new Thread(lab::close));
        }
        return lab;
    }

    /** Makes way for another guest. */
    static synchronized void stop() {
        if (lab != null) {
            lab.close();
        }
    }
}
