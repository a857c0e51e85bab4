package io.nvmeof.app;

import io.nvmeof.audit.Actor;
import io.nvmeof.config.edit.ExpiredKeys;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.EventHistory;
import io.nvmeof.control.EventLogger;
import io.nvmeof.control.watch.ConfigFileWatcher;
import io.nvmeof.core.Target;
import io.nvmeof.drive.Futures;
import io.nvmeof.events.LogText;
import io.nvmeof.pool.PoolSurvey;
import io.nvmeof.pool.backup.Uploads;
import io.nvmeof.transport.Transports;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Starts and stops the service, in order. The HTTP ports open once the start has returned. */
@Singleton
final class Lifecycle {
    private static final Logger LOG = Logger.getLogger(Lifecycle.class);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);
    private static final long UPKEEP_MILLIS = 1000;

    private final EventLogger eventLog;
    private final ScheduledExecutorService upkeep = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("nvmeof-upkeep").daemon().factory());
    private final CacheRecorder cacheRecorder = new CacheRecorder();
    private String upkeepFailure = "";

    Lifecycle(EventHistory events) {
        eventLog = new EventLogger(events);
    }

    /** The settings come first, since making them checks the platform. */
    void start(
            @Observes StartupEvent event,
            Settings settings,
            ControlPlane control,
            ConfigFileWatcher files,
            Transports fabric,
            PoolSurvey pools,
            Uploads uploads) {
        LOG.info(LogText.escape("Starting with " + settings));
        eventLog.start();
        fabric.start();
        Wiring.orStop(() -> {
            boolean restored = control.restore();
            Optional<String> refusal = files.apply();
            // With a stored configuration there are hosts to serve, and a bad edit must not turn a restart into an
            // outage.
            if (!restored && refusal.isPresent()) {
                throw ConfigException.conflict(refusal.get());
            }
            control.listen();
            return control;
        });
        files.start();
        cacheRecorder.start();
        var _ = upkeep.scheduleWithFixedDelay(
                () -> tend(control, pools, uploads), UPKEEP_MILLIS, UPKEEP_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void tend(ControlPlane control, PoolSurvey pools, Uploads uploads) {
        try {
            pools.tend();
            uploads.tend();
            control.tend();
            if (control.isRunning() && ExpiredKeys.areIn(control.configuration(), Instant.now())) {
                var _ = control.change(Actor.TARGET, Set.of(), ExpiredKeys::erase);
            }
        } catch (RuntimeException | Error e) {
            // Such as a thread that cannot be made just now. If it escaped, the executor would never call again.
            if (!e.toString().equals(upkeepFailure)) {
                LOG.warn("Upkeep failed, and will be tried again", e);
            }
            upkeepFailure = e.toString();
        }
    }

    /** Backends stay open and locked until the process ends: a hung disk may still be reading their buffers. */
    void stop(
            @Observes ShutdownEvent event,
            ControlPlane control,
            ConfigFileWatcher files,
            Transports fabric,
            Target target) {
        cacheRecorder.stop();
        files.stop();
        control.close();
        upkeep.shutdown();
        CompletableFuture<Boolean> drained = target.drain();
        boolean quiet = Futures.await(drained, STOP_PATIENCE) && !drained.isCompletedExceptionally();
        if (!quiet || !drained.resultNow()) {
            LOG.warn("Stopping, although not every namespace could be flushed");
        }
        if (!Futures.await(fabric.stop(), STOP_PATIENCE)) {
            LOG.warn("Stopping, although not every host could be disconnected");
        }
        control.finish(quiet);
        eventLog.flush();
    }
}
