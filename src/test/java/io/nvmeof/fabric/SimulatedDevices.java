package io.nvmeof.fabric;

import static io.nvmeof.fabric.SimulatedKernel.check;

import io.nvmeof.fabric.SimulatedKernel.Device;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.ChangeFeed;
import io.nvmeof.sys.net.LocalAddress;
import io.nvmeof.sys.net.Waiter;
import io.nvmeof.sys.rdma.AsyncEvent;
import io.nvmeof.sys.rdma.DeviceDescription;
import io.nvmeof.sys.rdma.DeviceSource;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** The device source and the waiter over the simulated kernel. Time passes only while the loop would sleep. */
final class SimulatedDevices implements DeviceSource, Waiter {
    private static final int FEED_FD = 2;

    final Map<Integer, Runnable> watched = new LinkedHashMap<>();
    boolean feedIsOpen;
    int scans;
    /** Whether something other than a descriptor will end the sleep, such as a reactor's answer. */
    BooleanSupplier expectsWakeUp = () -> false;

    private final SimulatedKernel kernel;
    private final Random random;
    private final boolean hasFeed;
    private boolean woken;

    SimulatedDevices(SimulatedKernel kernel, Random random, boolean hasFeed) {
        this.kernel = kernel;
        this.random = random;
        this.hasFeed = hasFeed;
    }

    @Override
    public List<ChangeFeed> openFeeds() {
        feedIsOpen = hasFeed;
        return hasFeed ? List.of(new Feed()) : List.of();
    }

    @Override
    public Scan scan(boolean hinted) throws NativeException {
        scans++;
        kernel.meanwhile.run();
        kernel.failIfSabotaged("rdma_get_devices", null);
        List<DeviceDescription> listed = new ArrayList<>();
        for (Device device : kernel.devices) {
            if (device.isListed()) {
                device.held = true;
                listed.add(describe(device));
            }
        }
        List<LocalAddress> addresses = new ArrayList<>();
        addresses.add(new LocalAddress(InetAddress.getLoopbackAddress(), "lo", 99));
        kernel.addresses.forEach((address, nic) -> addresses.add(new LocalAddress(address, nic.name, nic.index)));
        return new Scan(listed, List.copyOf(kernel.unopened), addresses);
    }

    private DeviceDescription describe(Device device) {
        return new DeviceDescription(
                kernel.open(device),
                device.nic.name,
                device.nic.lacksGuid ? DeviceDescription.NO_GUID : "guid of " + device.nic.name,
                device.nic.protocol,
                device.asyncFd,
                device.nic.secondLinkUp == null
                        ? List.of(port(1, device.linkUp))
                        : List.of(port(1, device.linkUp), port(2, device.nic.secondLinkUp)),
                kernel.addresses.keySet().stream()
                        .filter(address -> kernel.addresses.get(address) == device.nic)
                        .toList());
    }

    private static DeviceDescription.Port port(int number, boolean active) {
        return new DeviceDescription.Port(number, active, true, 4096, List.of());
    }

    @Override
    public void release(long context) {
        Device device = kernel.heldDevice(context);
        check(device.shares == 0, "a device is closed while the data path has resources on it");
        check(!watched.containsKey(device.asyncFd), "a device is closed while its descriptor is watched");
        check(
                kernel.ids.stream().noneMatch(id -> id.device == device && id.address != 0 && id.queue != null),
                "a device is closed while it has a queue pair");
        device.held = false;
        if (!device.isListed()) {
            kernel.takeIdsBack(device);
            kernel.devices.remove(device);
            if (kernel.ids.stream().noneMatch(id -> id.device == device && id.address != 0)) {
                kernel.free(context);
            }
        }
    }

    @Override
    public boolean isVisible(String name, String guid) {
        return false;
    }

    @Override
    public AsyncEvent nextAsyncEvent(long context) throws NativeException {
        Device device = kernel.heldDevice(context);
        if (device.asyncEvents.isEmpty() && device.cutOff) {
            throw new NativeException("disassociated", Errno.EIO);
        }
        return device.asyncEvents.poll();
    }

    @Override
    public void watch(int fd, Runnable onReadable) {
        check(watched.put(fd, onReadable) == null, "a descriptor is watched twice");
    }

    @Override
    public void unwatch(int fd) {
        watched.remove(fd);
    }

    @Override
    public void poll(long timeoutNanos) {
        List<Integer> ready = new ArrayList<>(watched.keySet());
        ready.removeIf(fd -> !isReadable(fd));
        if (ready.isEmpty() && !woken && !expectsWakeUp.getAsBoolean()) {
            kernel.nanos += timeoutNanos;
        }
        woken = false;
        Collections.shuffle(ready, random);
        ready.forEach(fd -> watched.getOrDefault(fd, () -> {}).run());
    }

    private boolean isReadable(int fd) {
        return switch (fd) {
            case SimulatedCm.FD -> !kernel.cmEvents.isEmpty();
            case FEED_FD -> kernel.hintWaiting;
            default ->
                kernel.devices.stream()
                        .anyMatch(device -> device.asyncFd == fd && (device.cutOff || !device.asyncEvents.isEmpty()));
        };
    }

    @Override
    public void wake() {
        woken = true;
    }

    @Override
    public void close() {}

    private final class Feed implements ChangeFeed {
        @Override
        public int fd() {
            return FEED_FD;
        }

        @Override
        public boolean drain() {
            kernel.hintWaiting = false;
            return true;
        }

        @Override
        public void close() {
            feedIsOpen = false;
        }
    }
}
