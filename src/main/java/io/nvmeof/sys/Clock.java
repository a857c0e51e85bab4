package io.nvmeof.sys;

/** Monotonic time, which a simulation can replace. */
@FunctionalInterface
public interface Clock {
    Clock SYSTEM = System::nanoTime;

    long nanos();
}
