package io.nvmeof.fabric;

import static java.util.Objects.requireNonNull;

import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.rdma.CmEventType;
import io.nvmeof.transport.PortCounter;
import io.nvmeof.transport.TransportTotals;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Totals since the start, readable from any thread.  */
final class FabricCounters {
    final Tally<CmEventType> cmEvents = new Tally<>(CmEventType.class);
    final Tally<RdmaRejectStatus> rejects = new Tally<>(RdmaRejectStatus.class);
    final Tally<Departure> departures = new Tally<>(Departure.class);
    final LongAdder accepts = new LongAdder();
    final LongAdder setupFailures = new LongAdder();
    final LongAdder rebinds = new LongAdder();
    final LongAdder probes = new LongAdder();

    TransportTotals totals(List<PortCounter> ports) {
        return new TransportTotals(
                accepts.sum(),
                rejects.snapshot(),
                departures.snapshot(),
                setupFailures.sum(),
                rebinds.sum(),
                probes.sum(),
                0,
                cmEvents.snapshot(),
                ports);
    }

    static String label(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    static final class Tally<E extends Enum<E>> {
        private final Map<E, LongAdder> counts;

        Tally(Class<E> type) {
            counts = new EnumMap<>(type);
            for (E key : type.getEnumConstants()) {
                counts.put(key, new LongAdder());
            }
        }

        void increment(E key) {
            requireNonNull(counts.get(key)).increment();
        }

        Map<String, Long> snapshot() {
            Map<String, Long> snapshot = new LinkedHashMap<>();
            counts.forEach((key, count) -> snapshot.put(label(key), count.sum()));
            return Collections.unmodifiableMap(snapshot);
        }
    }
}
