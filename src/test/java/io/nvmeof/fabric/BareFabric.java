package io.nvmeof.fabric;

import io.nvmeof.events.EventSink;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.transport.LostDevice;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.WantedListener;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the real fabric with no service around it and no data path, which starts in a fraction of the time. It listens
 * on {@code 0.0.0.0} and {@code ::}, and prints a line whenever the status changes.
 */
final class BareFabric {
    private BareFabric() {}

    public static void main(String[] arguments) throws InterruptedException {
        EventSink events = System.err::println;
        var loop = new CmEventLoop((_, _, _, _) -> new IdleDevice(), new DeviceTracker(events), events);
        loop.start();
        loop.apply(List.of(
                        new WantedListener("v4", TransportType.RDMA, "0.0.0.0", 4421, null, null),
                        new WantedListener("v6", TransportType.RDMA, "::", 4421, null, null)))
                .join();
        String printed = "";
        while (loop.pulse().failure().isEmpty()) {
            String line = describe(loop.status());
            if (!line.equals(printed)) {
                System.out.println(line);
                printed = line;
            }
            Thread.sleep(100);
        }
    }

    private static String describe(TransportStatus status) {
        return Stream.of(
                        status.listeners().stream()
                                .map(listener -> listener.name() + " " + FabricCounters.label(listener.state()) + " "
                                        + listener.children()),
                        Stream.of("devices "
                                + status.devices().stream()
                                        .map(device -> device.reason() == null ? device.name() : device.reason())
                                        .toList()),
                        status.lostDevices().stream().map(LostDevice::reason))
                .flatMap(parts -> parts)
                .collect(Collectors.joining("; "));
    }

    private static final class IdleDevice implements DataPath.Device {
        @Override
        public DataPath.QueuePair createQueue(QueueRequest request, DataPath.CloseRequests closeRequests)
                throws QueueRefusedException {
            throw new QueueRefusedException(RdmaRejectStatus.NO_RESOURCES, "there is no data path");
        }

        @Override
        public void stop(Runnable onStopped) {
            onStopped.run();
        }

        @Override
        public void destroy() {}
    }
}
