package io.nvmeof.fabric;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.sys.rdma.DeviceDescription;
import io.nvmeof.sys.rdma.DeviceSource;
import io.nvmeof.transport.LostDevice;
import java.util.ArrayList;
import java.util.List;

/** Remembers the devices that were ours and are gone, so that the status can say why nothing is served. */
final class LostDevices {
    /** Past this the oldest is forgotten, so that devices with ever new names cost nothing. */
    private static final int LIMIT = 64;

    private final DeviceSource source;
    private final EventSink events;
    private final List<LostDevice> lost = new ArrayList<>();

    LostDevices(DeviceSource source, EventSink events) {
        this.source = source;
        this.events = events;
    }

    void add(DeviceDescription device) {
        forget(device);
        if (lost.size() == LIMIT) {
            lost.removeFirst();
        }
        lost.add(new LostDevice(device.name(), device.guid(), false));
    }

    void forget(DeviceDescription device) {
        lost.removeIf(old -> old.name().equals(device.name()) || old.guid().equals(device.guid()));
    }

    /** Looks for those that the kernel has again, although the last scan could not open them. */
    void refresh() {
        lost.replaceAll(old -> {
            var current = new LostDevice(old.name(), old.guid(), source.isVisible(old.name(), old.guid()));
            if (current.visible() && !old.visible()) {
                events.emit(new Event(EventType.DEVICE_UNUSABLE, current.name(), current.reason()));
            }
            return current;
        });
    }

    List<LostDevice> list() {
        return List.copyOf(lost);
    }
}
