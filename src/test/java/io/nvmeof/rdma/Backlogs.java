package io.nvmeof.rdma;

import java.util.List;
import java.util.stream.Stream;

/** What a device's queues have asked hosts for and not yet got. */
public final class Backlogs {
    private Backlogs() {}

    public static List<Long> bytesByReactor(DataPath.Device device) {
        return pollers(device).map(CompletionPoller::incomingBytes).toList();
    }

    static Stream<CompletionPoller> pollers(DataPath.Device device) {
        var attached = (AttachedDevice) device;
        return attached.transport().reactors().all().stream().map(attached::poller);
    }
}
