package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.format.ConfigFiles;
import io.nvmeof.config.format.Variables;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.KnownDisksFile;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.control.watch.ConfigFileWatcher;
import io.nvmeof.control.watch.QuietTime;
import io.nvmeof.events.EventSink;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Reply;
import io.nvmeof.lab.Wait;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.volume.BackendLimits;
import io.nvmeof.volume.ChangeOption;
import io.nvmeof.volume.DiskWork;
import io.nvmeof.volume.PathDriver;
import io.nvmeof.volume.Volume;
import io.nvmeof.volume.Volumes;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.StorageRoots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One run of the real control plane, with its real files, behind a {@link Rig} that the calling thread turns. */
final class RigNode {
    final Rig rig = new Rig();

    private final StateFolder state;
    private final Storage storage = Storage.onThreads(rig.reactors);
    private final Volumes volumes;
    private final KnownDiskRecords knownDisks;
    private final ControlPlane control;
    private final ConfigFileWatcher watcher;

    /** Starts in the order that {@link Lifecycle} has. */
    RigNode(Path stateFolder, Path root, Path configFile) {
        EventSink events = _ -> {};
        List<Path> roots = List.of(root);
        state = StateFolder.open(stateFolder);
        var backends = new PathDriver(
                storage,
                new StorageRoots(roots, List.of()),
                new DiskWork(roots, DiskWork.PATIENCE),
                new Identities(state, roots));
        volumes =
                new Volumes(rig.target, backends, new ReservationRecords(new ReservationFiles(state), events), events);
        knownDisks = new KnownDiskRecords(rig.target.knownDisks(), new KnownDisksFile(state), events);
        control = new ControlPlane(
                new ConfigStore(state),
                volumes,
                rig.target,
                knownDisks,
                _ -> CompletableFuture.completedFuture(null),
                events,
                0,
                new BackendLimits(Descriptors.ofThisProcess(), 2));
        var files = new ConfigFiles(List.of(configFile.toString()), new Variables(Map.of()));
        watcher = new ConfigFileWatcher(files, control, events);
        run(control::restore);
        run(watcher::apply);
        run(control::listen);
    }

    Configuration configuration() {
        return control.configuration();
    }

    Volumes volumes() {
        return volumes;
    }

    /** What a route does. Returns why the change was refused. */
    Optional<String> change(Set<ChangeOption> options, Consumer<Draft> edit) {
        try {
            run(() -> control.change(options, edit));
            return Optional.empty();
        } catch (CompletionException e) {
            if (e.getCause() instanceof ConfigException refusal && refusal.kind() != ConfigException.Kind.UNAVAILABLE) {
                return Optional.of(refusal.getMessage());
            }
            throw e;
        }
    }

    /** Polls for as long as the watcher may wait. */
    void readFile() {
        run(() -> IntStream.rangeClosed(0, QuietTime.POLLS_AFTER_A_WRITE).forEach(_ -> watcher.poll()));
    }

    Optional<String> fileProblem() {
        return watcher.problem();
    }

    /** Does now what upkeep does every few seconds. */
    void letTimePass() {
        volumes.all().forEach(volume -> await(volume.followSize()));
        run(control::tend);
    }

    /** Waits for the calls to disks that no change waits for. */
    void awaitDisks() {
        volumes.all().forEach(volume -> await(volume.afterDiskCall(() -> {})));
    }

    Reply call(HostQueue queue, Cmd command) {
        int id = queue.submit(command);
        turnUntil(() -> queue.isAnswered(id));
        return queue.await(id);
    }

    void stop() throws IOException {
        control.close();
        await(rig.target.drain());
        run(control::sealDisks);
        crash();
    }

    /** Lets go of all that the end of a process would, and notes nothing about any disk. */
    void crash() throws IOException {
        control.close();
        awaitDisks();
        rig.removeDevice();
        for (Volume volume : volumes.all()) {
            if (volume.lease() != null) {
                run(volume.lease()::release);
            }
        }
        knownDisks.close();
        storage.close();
        rig.close();
        state.close();
    }

    private void run(Runnable work) {
        await(CompletableFuture.runAsync(work, Thread.ofPlatform().daemon()::start));
    }

    private void await(CompletableFuture<?> future) {
        turnUntil(future::isDone);
        future.join();
    }

    private void turnUntil(BooleanSupplier done) {
        long deadline = System.nanoTime() + Wait.DEADLINE.toNanos();
        while (!done.getAsBoolean()) {
            if (rig.turn() == 0) {
                assertThat(deadline - System.nanoTime()).as("patience").isPositive();
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
