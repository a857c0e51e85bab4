package io.nvmeof.lab;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServiceLogTest {
    private static final String SLOW = """
            2026-01-01 09:50:19,761 WARN  [io.vertx.core.impl.BlockedThreadChecker] (vertx-blocked-thread-checker) \
            Thread Thread[vert.x-eventloop-thread-1,5,main] has been blocked for 2223 ms, time limit is 2000 ms: \
            io.vertx.core.VertxException: Thread blocked
            \tat java.base/java.lang.ClassLoader.defineClass1(Native Method)

            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-01-01 09:50:20,000 WARN  [io.nvmeof.events] (main) a reason\n",
                "2026-01-01 09:50:20,000 ERROR [io.nvmeof] (main) java.io.IOException\n\tat Some.method(Some.java)\n",
                "Exception in thread \"main\" java.lang.Error\n\tat Some.method(Some.java)\n",
                "WARNING: A restricted method has been called\n"
            })
    void aSlowThreadGoesWithItsStackAndAllElseStays(String other) {
        assertThat(ServiceLog.withoutSlowThreads(SLOW + other + SLOW + other + SLOW))
                .isEqualTo(other + other);
    }
}
