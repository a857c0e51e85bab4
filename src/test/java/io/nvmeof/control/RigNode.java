package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.audit.Actor;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.ConfigFiles;
import io.nvmeof.config.format.Variables;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.control.watch.ConfigFileWatcher;
import io.nvmeof.control.watch.QuietTime;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.drive.DriveControls;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.events.EventSink;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Reply;
import io.nvmeof.lab.Wait;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.Storages;
import io.nvmeof.sys.Descriptors;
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

    final StateFolder state;
    final DriveControls disks;
    private final Storage storage = Storages.start(rig.reactors, Storages.Engine.THREADS, _ -> {});
    private final Drives drives;

    private final ControlPlane control;
    private final ConfigFileWatcher watcher;

    /** Starts in the order that {@link Lifecycle} has. */
    RigNode(Path stateFolder, List<Path> roots, Path configFile) {
        EventSink events = _ -> {};
        state = StateFolder.open(stateFolder);
        drives = new Drives(storage, new StorageRoots(roots, Path.of("/nowhere"), List.of()), state, events);
        disks = new DriveControls(drives);

        control = new ControlPlane(
                state,
                drives,
                rig.target,
                _ -> CompletableFuture.completedFuture(null),
                events,
                new BackendLimits(0, Descriptors.ofThisProcess(), 2));
        var files = new ConfigFiles(List.of(configFile.toString()), new Variables(Map.of()));
        watcher = new ConfigFileWatcher(files, control, events);
        run(control::restore);
        run(watcher::apply);
        run(control::listen);
    }

    Configuration configuration() {
        return control.configuration();
    }

    Drives drives() {
        return drives;
    }

    /** What a route does. Returns why the change was refused. */
    Optional<String> change(Set<ChangeOption> options, Consumer<Draft> edit) {
        return finish(begin(options, edit));
    }

    CompletableFuture<Outcome> begin(Set<ChangeOption> options, Consumer<Draft> edit) {
        return CompletableFuture.supplyAsync(
                () -> control.change(Actor.TARGET, options, edit),
                Thread.ofPlatform().daemon()::start);
    }

    Optional<String> finish(CompletableFuture<Outcome> change) {
        try {
            await(change);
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

    void pollFileOnce() {
        run(watcher::poll);
    }

    Optional<String> fileProblem() {
        return watcher.problem();
    }

    /** Does now what upkeep does every few seconds. */
    void letTimePass() {
        await(disks.check());
        run(control::tend);
    }

    /** Waits for the calls to disks that no change waits for. */
    void awaitDisks() {
        await(disks.idle());
    }

    Reply call(HostQueue queue, Cmd command) {
        int id = queue.submit(command);
        turnUntil(() -> queue.isAnswered(id));
        return queue.await(id);
    }

    void stop() throws IOException {
        control.close();
        await(rig.target.drain());
        run(() -> control.finish(true));
        crash();
    }

    /** Lets go of all that the end of a process would, and notes nothing about any disk. */
    void crash() throws IOException {
        control.close();
        awaitDisks();
        rig.removeDevice();
        await(disks.drop());
        control.finish(false);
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

    void turnUntil(BooleanSupplier done) {
        long deadline = System.nanoTime() + Wait.DEADLINE.toNanos();
        while (!done.getAsBoolean()) {
            if (rig.turn() == 0) {
                assertThat(deadline - System.nanoTime()).as("patience").isPositive();
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
