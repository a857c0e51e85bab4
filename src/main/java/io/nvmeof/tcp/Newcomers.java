package io.nvmeof.tcp;

import io.nvmeof.transport.QueueLimits;
import java.net.InetAddress;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The queues on which no Connect command has succeeded. A host's is one for a moment only, so when there are many, the
 * oldest of the address that has the most is closed. They thus never fill the limits that all transports share.
 */
final class Newcomers {
    private final int capacity;

    /** The oldest first. */
    private final Map<TcpQueue, InetAddress> addresses = new LinkedHashMap<>();

    /** Half of the tightest limit, since a queue keeps its place until its reactor has closed it. */
    Newcomers(QueueLimits limits) {
        int tightest = Math.min(limits.maxHalfOpen(), Math.min(limits.maxHalfOpenPerHost(), limits.maxQueuesPerHost()));
        capacity = Math.max(1, tightest / 2);
    }

    void add(TcpQueue queue, InetAddress address) {
        addresses.keySet().removeIf(TcpQueue::hasController);
        if (addresses.size() >= capacity) {
            TcpQueue oldest = Collections.max(
                            addresses.keySet().stream()
                                    .collect(Collectors.groupingBy(addresses::get))
                                    .values(),
                            Comparator.comparingInt(List::size))
                    .getFirst();
            addresses.remove(oldest);
            oldest.makeRoom();
        }
        addresses.put(queue, address);
    }

    void remove(TcpQueue queue) {
        addresses.remove(queue);
    }
}
