package io.nvmeof.tcp;

import io.nvmeof.transport.TransportTotals;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Totals since the start, readable from any thread. */
final class TcpCounters {
    final LongAdder accepts = new LongAdder();
    final LongAdder noResources = new LongAdder();
    final LongAdder notNvme = new LongAdder();
    final LongAdder abandoned = new LongAdder();
    final LongAdder timeouts = new LongAdder();
    final LongAdder setupFailures = new LongAdder();
    final LongAdder rebinds = new LongAdder();
    final LongAdder damagedData = new LongAdder();

    TransportTotals totals() {
        return new TransportTotals(
                accepts.sum(),
                Map.of(
                        "no_resources",
                        noResources.sum(),
                        "protocol_error",
                        notNvme.sum(),
                        "no_connect",
                        timeouts.sum()),
                Map.of("abandoned", abandoned.sum()),
                setupFailures.sum(),
                rebinds.sum(),
                0,
                damagedData.sum(),
                Map.of(),
                List.of());
    }
}
