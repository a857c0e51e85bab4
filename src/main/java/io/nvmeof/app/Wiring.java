package io.nvmeof.app;

import static java.util.Objects.requireNonNull;

import io.nvmeof.api.gate.DataAccess;
import io.nvmeof.api.gate.Tokens;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.ConfigFiles;
import io.nvmeof.config.format.Variables;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.control.BackendLimits;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.StateFailures;
import io.nvmeof.core.Target;
import io.nvmeof.core.admin.Commands;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.LogText;
import io.nvmeof.fabric.CmEventLoop;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.pool.Jobs;
import io.nvmeof.pool.PoolSurvey;
import io.nvmeof.pool.backup.Uploads;
import io.nvmeof.rdma.RdmaDataPath;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.NativeLibraries;
import io.nvmeof.sys.rdma.NativeVerbs;
import io.nvmeof.tcp.TcpTransport;
import io.nvmeof.transport.AbsentTransport;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.Transport;
import io.nvmeof.transport.Transports;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.Expressions;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Makes the parts of the service. {@link Lifecycle} starts and stops them. */
@Singleton
final class Wiring {
    /** Quarkus ends the process with the message alone, and no stack trace, for its own kind of exception. */
    static <T> T orStop(Callable<T> step) {
        try {
            return step.call();
        } catch (InvalidPathException e) {
            throw new ConfigurationException("nvmeof-target cannot start: the path " + LogText.escape(e.getInput())
                    + " needs a UTF-8 locale; set LANG=C.UTF-8");
        } catch (ConfigException | NativeException | IllegalArgumentException | IllegalStateException e) {
            throw new ConfigurationException(
                    "nvmeof-target cannot start: " + LogText.escape(String.valueOf(e.getMessage())));
        } catch (CompletionException e) {
            throw new ConfigurationException("nvmeof-target cannot start: "
                    + requireNonNull(e.getCause()).getMessage());
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Produces
    @Singleton
    Settings settings(Config config) {
        // A token may contain ${, and the variables in NVMEOF_CONFIG_FILE follow the rules of the files themselves.
        Function<String, Optional<String>> lookUp = name -> Expressions.withoutExpansion(
                () -> config.getOptionalValue(name.toLowerCase(Locale.ROOT).replace('_', '.'), String.class));
        return orStop(() -> {
            EarlyLinking.await();
            NativeLibraries.requirePlatform();
            return Settings.read(lookUp, Settings.Resources.detect());
        });
    }

    @Produces
    @Singleton
    StateFolder stateFolder(Settings settings, StateFailures failures) {
        StateFolder state = orStop(() -> StateFolder.open(settings.stateDir()));
        state.reportFailuresTo(failures::add);
        return state;
    }

    @Produces
    @Singleton
    Tokens tokens(Settings settings, StateFolder state, ControlPlane control) {
        return orStop(() -> new Tokens(
                settings.apiToken(),
                settings.apiTokenFile(),
                state,
                () -> control.configuration().policies().tokens().values()));
    }

    @Produces
    @Singleton
    Reactors reactors(Settings settings, EventSink events) {
        return orStop(() -> {
            var reactors = new Reactors(settings.reactors(), Clock.SYSTEM, events);
            reactors.start();
            return reactors;
        });
    }

    @Produces
    @Singleton
    Storage storage(Reactors reactors, EventSink events) {
        return Storage.start(reactors, events);
    }

    @Produces
    @Singleton
    Target target(
            Reactors reactors, EventSink events, @ConfigProperty(name = "quarkus.application.version") String version) {
        return new Target(reactors, Commands.ALL, events, version);
    }

    @Produces
    @Singleton
    QueueTable queues(Settings settings) {
        return new QueueTable(settings.queues(), settings.reactors().count());
    }

    @Produces
    @Singleton
    RdmaDataPath rdmaDataPath(Reactors reactors, Target target, QueueTable queues) {
        return new RdmaDataPath(new NativeVerbs(), reactors, target, queues);
    }

    /** The beans of RDMA are made only if its libraries are there. */
    @Produces
    @Singleton
    Transports transports(
            Instance<CmEventLoop> rdma, Reactors reactors, Target target, QueueTable queues, EventSink events) {
        return orStop(() -> new Transports(List.of(
                NativeLibraries.loadRdma()
                        .or(() -> Optional.of("a rehearsal leaves RDMA alone").filter(_ -> Rehearsal.isUnderWay()))
                        .<Transport>map(lack -> new AbsentTransport(TransportType.RDMA, lack, events))
                        .orElseGet(rdma::get),
                new TcpTransport(target, reactors, queues, Descriptors.ofThisProcess(), Clock.SYSTEM))));
    }

    @Produces
    @Singleton
    ConfigFiles configFiles(Settings settings) {
        return orStop(() -> new ConfigFiles(settings.configFiles(), new Variables(System.getenv())));
    }

    @Produces
    @Singleton
    Drives drives(Settings settings, StateFolder state, ConfigFiles files, Storage storage, EventSink events) {
        Path defaultRoot = Settings.defaultRoot(settings.stateDir());
        if (settings.storageRoots().contains(defaultRoot) && !Files.isDirectory(defaultRoot)) {
            orStop(state::createVolumesFolder);
        }
        List<Path> reserved = new ArrayList<>(state.ownFiles());
        reserved.addAll(files.paths());
        settings.apiTokenFile().ifPresent(reserved::add);
        settings.dataAccess().backupKeyFile().ifPresent(reserved::add);
        // The next start runs the code in it.
        cacheFolder().ifPresent(reserved::add);
        return orStop(() ->
                new Drives(storage, new StorageRoots(settings.storageRoots(), defaultRoot, reserved), state, events));
    }

    /** The launcher makes the path absolute. If the locale cannot spell it, no backend's path can either. */
    private static Optional<Path> cacheFolder() {
        try {
            return Optional.ofNullable(System.getenv("NVMEOF_CACHE_DIR"))
                    .map(Path::of)
                    .filter(Path::isAbsolute);
        } catch (InvalidPathException beyondTheLocale) {
            return Optional.empty();
        }
    }

    @Produces
    @Singleton
    ControlPlane controlPlane(
            Settings settings, StateFolder state, Drives drives, Target target, Transports fabric, EventSink events) {
        int reactors = settings.reactors().count();
        var limits = new BackendLimits(settings.memoryBackendBytes(), Descriptors.ofThisProcess(), reactors);
        return orStop(() -> new ControlPlane(state, drives, target, fabric::apply, events, limits));
    }

    @Produces
    @Singleton
    DataAccess dataAccess(Settings settings) {
        return settings.dataAccess();
    }

    @Produces
    @Singleton
    PoolSurvey poolSurvey(ControlPlane control) {
        return new PoolSurvey(control.volumes());
    }

    @Produces
    @Singleton
    Uploads uploads(ControlPlane control) {
        return new Uploads(control.volumes());
    }

    @Produces
    @Singleton
    Jobs jobs(EventSink events) {
        return new Jobs(events);
    }
}
