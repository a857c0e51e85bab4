package io.nvmeof.lab;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waiting for a condition in an emulated guest, where anything may be slow. */
public final class Wait {
    /** Only a hang takes this long. {@code -Dlab.deadline=SECONDS} makes a failure come sooner. */
    public static final Duration DEADLINE = Duration.ofSeconds(Long.getLong("lab.deadline", 120));

    private Wait() {}

    /** For example {@code Wait.until("the listener serves").untilAsserted(() -> ...)}. */
    public static ConditionFactory until(String what) {
        return Awaitility.await(what)
                .atMost(DEADLINE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(250))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }

    public static void until(String what, BooleanSupplier condition) {
        until(what).until(condition::getAsBoolean);
    }
}
