package io.nvmeof.control.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Wait;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class PollerTest {
    private final AtomicLong nanos = new AtomicLong();

    @Test
    void aStepThatHangsShowsUntilItReturns() {
        Semaphore disk = new Semaphore(0);
        Poller poller = new Poller("test", Duration.ZERO, nanos::get, disk::acquireUninterruptibly);
        poller.start();
        nanos.addAndGet(Duration.ofMinutes(2).toNanos());
        assertThat(poller.sinceProgress()).hasMinutes(2);

        disk.release();
        Wait.until("the step has returned", () -> poller.sinceProgress().isZero());
        poller.stop();
        disk.release();
        assertThat(poller.failure()).isEmpty();
    }

    @Test
    void aThreadThatDiesSaysOfWhat() {
        Poller poller = new Poller("test", Duration.ZERO, nanos::get, () -> {
            throw new OutOfMemoryError();
        });
        poller.start();
        Wait.until("the thread has died", () -> poller.failure().isPresent());
        assertThat(poller.failure()).contains("OutOfMemoryError");
    }
}
