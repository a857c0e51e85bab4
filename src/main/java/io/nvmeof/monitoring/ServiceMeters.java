package io.nvmeof.monitoring;

import com.sun.management.ThreadMXBean;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.Policies;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.EventHistory;
import io.nvmeof.control.StateFailures;
import io.nvmeof.control.watch.ConfigFileWatcher;
import io.nvmeof.events.EventType;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.Storage;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.eclipse.microprofile.config.Config;

/** The meters of the process as a whole: its version, configuration, events, reactors and buffers. */
@Singleton
record ServiceMeters(
        Config config,

        ControlPlane control,
        ConfigFileWatcher files,
        EventHistory events,
        Reactors reactors,
        Storage storage,
        StateFailures stateFailures) {

    void addTo(Scrape scrape) {
        scrape.gauge("build_info", "The release that is running; always 1.", "version")
                .add(1, config.getValue("quarkus.application.version", String.class));
        scrape.gauge("storage_io_uring", "1 if files and devices use io_uring.").add(storage.usesIoUring() ? 1 : 0);
        scrape.gauge("storage_aio", "1 if files and devices use Linux AIO, as io_uring is denied.")
                .add(storage.usesAio() ? 1 : 0);
        scrape.gauge("subsystems", "Configured subsystems.")
                .add(control.configuration().subsystems().size());
        Policies policies = control.configuration().policies();
        scrape.gauge("drained", "1 while the node is drained.").add(policies.isDrained() ? 1 : 0);
        scrape.gauge("hosts_suspended", "Hosts that are suspended.")
                .add(policies.hosts().values().stream()
                        .filter(HostProfile::suspended)
                        .count());
        scrape.gauge("config_file_refused", "1 while the configuration files are not in force as they stand.")
                .add(files.problem().isPresent() ? 1 : 0);
        scrape.counter("state_write_failures", "Writes to the state folder that failed.")
                .add(stateFailures.count());
        Scrape.Family eventCounts = scrape.counter("events", "Events since the start.", "type");
        for (EventType type : EventType.values()) {
            eventCounts.add(events.count(type), type.label());
        }
        addReactors(scrape);
        addAllocation(scrape);
    }

    private void addAllocation(Scrape scrape) {
        var allocated = scrape.counter("reactor_allocated_bytes", "Heap that the reactor has allocated.", "reactor");
        var runtime = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        List<Thread> threads = reactors.threads();
        for (int index = 0; index < threads.size(); index++) {
            allocated.add(runtime.getThreadAllocatedBytes(threads.get(index).threadId()), Integer.toString(index));
        }
    }

    private void addReactors(Scrape scrape) {
        var busy = scrape.counter("reactor_busy_seconds", "Time spent on work, without idle polling.", "reactor");
        var capacity = scrape.gauge("buffer_pool_capacity_bytes", "The reactor's share of the buffer pool.", "reactor");
        var used = scrape.gauge("buffer_pool_used_bytes", "Buffers that commands hold now.", "reactor");
        var waiting = scrape.gauge("buffer_pool_waiting_commands", "Commands that wait for a buffer now.", "reactor");
        var waits = scrape.counter("buffer_pool_waits", "Commands that had to wait for a buffer.", "reactor");
        for (Reactor reactor : reactors.all()) {
            String index = Integer.toString(reactor.index());
            busy.add(Scrape.seconds(reactor.workedNanos()), index);
            capacity.add(reactor.pool().capacityBytes(), index);
            used.add(reactor.pool().usedBytes(), index);
            waiting.add(reactor.pool().waiting(), index);
            waits.add(reactor.pool().waits(), index);
        }
    }
}
