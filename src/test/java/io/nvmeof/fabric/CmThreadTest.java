package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.net.LinuxWaiter;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.WantedListener;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The loop on its own thread, with the real waiter and a simulated machine. */
class CmThreadTest {
    private static final List<WantedListener> WILDCARD =
            List.of(new WantedListener("main", TransportType.RDMA, "0.0.0.0", 4420, null, null));
    private static final Duration DEADLINE = Duration.ofMinutes(1);

    private final SimulatedKernel kernel = new SimulatedKernel();
    private final List<Event> events = new CopyOnWriteArrayList<>();
    private final CmEventLoop loop = newLoop();

    private CmEventLoop newLoop() {
        var devices = new SimulatedDevices(kernel, new Random(1), false);
        var tracker = new DeviceTracker(devices, new LinuxWaiter(), Clock.SYSTEM, events::add);
        var cm = new SimulatedCm(kernel);
        return new CmEventLoop(new SimulatedDataPath(kernel, cm), tracker, events::add, cm, Clock.SYSTEM);
    }

    @Test
    void itStartsWithNoDeviceAndStops() {
        CompletableFuture<Void> early = loop.apply(WILDCARD);
        loop.start();

        assertThat(early).succeedsWithin(DEADLINE);
        assertThat(loop.status().listeners())
                .singleElement()
                .extracting(ListenerStatus::reason)
                .isEqualTo("there is no RDMA device that this process can open");
        assertThat(loop.stop()).succeedsWithin(DEADLINE);
        assertThat(loop.pulse().failure()).isEmpty();
        assertThat(loop.apply(WILDCARD)).isCompletedExceptionally();
    }

    @Test
    void itStopsWithoutHavingStarted() {
        assertThat(loop.stop()).isCompleted();
    }

    @Test
    void anUnexpectedExceptionIsNotSilentAndNoCallerWaitsForEver() {
        kernel.meanwhile = () -> {
            throw new IllegalStateException("a simulated bug");
        };
        CompletableFuture<Void> change = loop.apply(WILDCARD);
        loop.start();

        assertThat(change).failsWithin(DEADLINE).withThrowableThat().withMessageContaining("a simulated bug");
        assertThat(loop.pulse().failure()).get().asString().contains("a simulated bug");
        assertThat(events).extracting(Event::type).containsExactly(EventType.INTERNAL_ERROR);
        assertThat(loop.stop()).succeedsWithin(DEADLINE);
    }
}
