package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.transport.LostDevice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DeviceTrackerTest {
    private final SimulatedKernel kernel = new SimulatedKernel();
    private final SimulatedDevices source = new SimulatedDevices(kernel, new Random(1), false);
    private final DeviceTracker tracker = new DeviceTracker(source, source, () -> kernel.nanos, _ -> {});
    private final SimulatedKernel.Nic nic = kernel.nics.getFirst();
    private final List<String> calls = new ArrayList<>();
    private final Deque<Runnable> unfinished = new ArrayDeque<>();

    @Test
    void aLateClientHearsOfTheDevicesThatArePresent() {
        kernel.addDevice(nic);
        tracker.start();

        tracker.register(client("late"));

        assertThat(calls).containsExactly("late added roce0");
    }

    @Test
    void aRemovalGoesThroughTheClientsBackwardsAndTheDeviceClosesAfterTheLast() {
        tracker.register(client("first"));
        tracker.register(client("second"));
        kernel.addDevice(nic);
        tracker.start();
        SimulatedKernel.Device device = nic.device;
        calls.clear();

        kernel.removeDevice(nic, SimulatedKernel.Removal.CM_FIRST);
        tracker.remove(tracker.present().getFirst(), "was removed");
        tracker.scan();
        assertThat(calls).containsExactly("second removed roce0");

        unfinished.remove().run();
        assertThat(calls).containsExactly("second removed roce0", "first removed roce0");
        assertThat(device.held).isTrue();

        unfinished.remove().run();
        assertThat(device.held).isFalse();
        assertThat(tracker.lostDevices()).extracting(LostDevice::name).containsExactly("roce0");
    }

    private DeviceClient client(String name) {
        return new DeviceClient() {
            @Override
            public void added(RdmaDevice device) {
                calls.add(name + " added " + device.name());
            }

            @Override
            public void removed(RdmaDevice device, Runnable done) {
                calls.add(name + " removed " + device.name());
                unfinished.add(done);
            }
        };
    }
}
