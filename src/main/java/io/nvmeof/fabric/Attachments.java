package io.nvmeof.fabric;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.NativeException;
import io.nvmeof.transport.Backoff;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Gives the data path its share of each device in use, tries again where that fails, and takes it back when the device is removed or left unused. */
final class Attachments implements DeviceClient {
    private static final Duration LONGEST_RETRY_WAIT = Duration.ofSeconds(5);

    private record Failure(String reason, Backoff retry) {}

    private final DataPath dataPath;
    private final DeviceTracker tracker;
    private final Executor cmThread;
    private final Clock clock;
    private final EventSink events;
    private final Map<RdmaDevice, Attachment> attached = new LinkedHashMap<>();
    private final Map<RdmaDevice, Failure> failures = new LinkedHashMap<>();
    /** Completes on the CM thread, once every unused share of the device is freed. */
    private final Map<RdmaDevice, CompletableFuture<Void>> freeing = new HashMap<>();

    Attachments(DataPath dataPath, DeviceTracker tracker, Executor cmThread, Clock clock, EventSink events) {
        this.dataPath = dataPath;
        this.tracker = tracker;
        this.cmThread = cmThread;
        this.clock = clock;
        this.events = events;
    }

    DataPath.@Nullable Device of(RdmaDevice device) {
        Attachment attachment = attached.get(device);
        return attachment == null ? null : attachment.share();
    }

    /** Why the device can take no connection, or null if it can. */
    @Nullable
    String problem(RdmaDevice device) {
        if (!device.isPresent()) {
            return device.removalReason();
        }
        if (device.lacksGuid()) {
            return device.whyGuidIsNeeded();
        }
        Attachment attachment = attached.get(device);
        if (attachment != null && attachment.fault() != null) {
            return "RDMA device " + device.name() + " will be set up again, as " + attachment.fault();
        }
        Failure failure = failures.get(device);
        return failure == null ? null : failure.reason();
    }

    @Override
    public void added(RdmaDevice device) {
        if (device.lacksGuid()) {
            events.emit(new Event(EventType.DEVICE_UNUSABLE, device.name(), device.whyGuidIsNeeded()));
        }
    }

    /** Sets a device up, unless that has been done or tried. Afterwards it has a share or a {@link #problem}. */
    void use(RdmaDevice device) {
        if (!attached.containsKey(device) && problem(device) == null) {
            attach(device);
        }
    }

    /** A share locks the reactors' pools once more, which over many virtual functions adds up to gigabytes. */
    void keepOnly(Predicate<RdmaDevice> used) {
        failures.keySet().removeIf(used.negate());
        new LinkedHashMap<>(attached).forEach((device, attachment) -> {
            if (device.isPresent() && attachment.fault() == null && !used.test(device)) {
                attached.remove(device);
                var freed = new CompletableFuture<Void>();
                freeing.merge(device, freed, CompletableFuture::allOf);
                attachment.stop();
                attachment.destroy(() -> freed.complete(null));
            }
        });
    }

    private void attach(RdmaDevice device) {
        Failure earlier = failures.remove(device);
        try {
            attached.put(device, new Attachment(dataPath, device, cmThread, clock));
            if (earlier != null) {
                events.emit(new Event(
                        EventType.DEVICE_USABLE, device.name(), "RDMA device " + device.name() + " is set up"));
            }
        } catch (NativeException e) {
            String reason = "RDMA device " + device.name() + " cannot be set up: " + e.getMessage();
            Backoff retry = earlier == null ? new Backoff(clock, LONGEST_RETRY_WAIT) : earlier.retry();
            retry.failed();
            failures.put(device, new Failure(reason, retry));
            if (earlier == null || !earlier.reason().equals(reason)) {
                events.emit(new Event(EventType.DEVICE_UNUSABLE, device.name(), reason));
            }
        }
    }

    void retryIfDue() {
        new LinkedHashMap<>(attached).forEach((device, attachment) -> {
            if (attachment.nanosUntilRestart() == 0) {
                tracker.restart(device, "is set up again, as " + attachment.fault());
            }
        });
        new LinkedHashMap<>(failures).forEach((device, failure) -> {
            if (failure.retry().isDue()) {
                attach(device);
            }
        });
    }

    long nanosUntilDue() {
        return LongStream.concat(
                        failures.values().stream()
                                .mapToLong(failure -> failure.retry().nanosUntilDue()),
                        attached.values().stream().mapToLong(Attachment::nanosUntilRestart))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public void leaving(RdmaDevice device) {
        failures.remove(device);
        Attachment attachment = attached.get(device);
        if (attachment != null) {
            attachment.stop();
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It only posts a task.
    public void removed(RdmaDevice device, Runnable done) {
        Attachment attachment = attached.remove(device);
        Runnable last = attachment == null ? done : () -> attachment.destroy(done);
        CompletableFuture<Void> earlier = freeing.remove(device);
        if (earlier == null) {
            last.run();
        } else {
            earlier.thenRun(() -> cmThread.execute(last));
        }
    }
}
