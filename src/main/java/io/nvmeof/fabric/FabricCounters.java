package io.nvmeof.fabric;

import static java.util.Objects.requireNonNull;

import io.nvmeof.rdma.RdmaRejectStatus;
import io.nvmeof.sys.CmEventType;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Totals since the start, readable from any thread. Each map always has the same keys, which suit as meter labels. */
public final class FabricCounters {
    final Tally<CmEventType> cmEvents = new Tally<>(CmEventType.class);
    final Tally<RdmaRejectStatus> rejects = new Tally<>(RdmaRejectStatus.class);
    final Tally<Departure> departures = new Tally<>(Departure.class);
    final LongAdder accepts = new LongAdder();
    final LongAdder setupFailures = new LongAdder();
    final LongAdder rebinds = new LongAdder();
    final LongAdder probes = new LongAdder();

    FabricCounters() {}

    /** Connection-manager events, by type. */
    public Map<String, Long> cmEvents() {
        return cmEvents.snapshot();
    }

    /** Requests that the target rejected, by the NVMe/RDMA status that it gave. */
    public Map<String, Long> rejects() {
        return rejects.snapshot();
    }

    /**
     * Connections that the host gave up before they were established: {@code abandoned} (before our answer),
     * {@code timeout}, {@code consumer_reject}, {@code other_reject} and {@code unreachable}.
     */
    public Map<String, Long> abandoned() {
        return departures.snapshot();
    }

    public long accepts() {
        return accepts.sum();
    }

    /** Requests lost to a call that failed on the target's side. */
    public long setupFailures() {
        return setupFailures.sum();
    }

    /** Times that a listener was bound again after it had lost its id. */
    public long rebinds() {
        return rebinds.sum();
    }

    /** Datagram requests answered on probe ports. */
    public long probes() {
        return probes.sum();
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
