package io.nvmeof.fabric;

import static io.nvmeof.fabric.SimulatedKernel.check;

import io.nvmeof.events.Event;
import io.nvmeof.sys.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The real CM loop and device tracker on a simulated machine, run turn by turn on the calling thread. */
final class SimulatedFabric {
    /** Longer than the scan interval and the longest wait before a retry, one after the other. */
    private static final Duration SETTLING_TIME = Duration.ofSeconds(8);

    private static final int MOST_TURNS_TO_SETTLE = 2_000;

    final SimulatedKernel kernel = new SimulatedKernel();
    final SimulatedCm cm = new SimulatedCm(kernel);
    final SimulatedDataPath transport = new SimulatedDataPath(kernel, cm);
    final List<Event> events = new ArrayList<>();
    final SimulatedDevices devices;
    final CmEventLoop loop;

    private final Random random;
    private boolean running = true;

    SimulatedFabric(Random random, boolean hasFeed) {
        this.random = random;
        devices = new SimulatedDevices(kernel, random, hasFeed);
        devices.expectsWakeUp = () -> !transport.callbacks.isEmpty();
        Clock clock = () -> kernel.nanos;
        var tracker = new DeviceTracker(devices, devices, clock, events::add);
        loop = new CmEventLoop(transport, tracker, events::add, cm, clock);
    }

    void turn() {
        running = running && loop.turn();
    }

    void runOneCallback() {
        if (!transport.callbacks.isEmpty()) {
            transport
                    .callbacks
                    .remove(random.nextInt(transport.callbacks.size()))
                    .run();
        }
    }

    void runFor(Duration time) {
        long start = kernel.nanos;
        for (int turns = 0; running && kernel.nanos - start < time.toNanos(); turns++) {
            check(turns < MOST_TURNS_TO_SETTLE, "the loop never comes to rest");
            runOneCallback();
            turn();
        }
    }

    void settle() {
        runFor(SETTLING_TIME);
    }

    /** Stops the loop, and checks that nothing at all is left. */
    void stop() {
        kernel.isUnwanted = _ -> true;
        loop.beginStop();
        settle();
        check(!running, "the loop does not stop");
        check(kernel.ids.isEmpty(), "an id is left at the end");
        check(kernel.devices.stream().noneMatch(device -> device.held || device.shares > 0), "a device is left open");
        check(!cm.isOpen && !devices.feedIsOpen && devices.watched.isEmpty(), "a descriptor is left open");
    }
}
