package io.nvmeof.pool;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.store.ChoreFile;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.Futures;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.events.EventSink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The pools at run time. The configuration says what is in them; this has what the work on them shares. */
public final class Volumes {
    /** For what an earlier process left undone. It goes on after that, in the background. */
    private static final Duration START_PATIENCE = Duration.ofSeconds(5);

    final Drives drives;
    final Supplier<Configuration> stored;
    final EventSink events;
    final Chores chores;
    final Captures captures;
    final Pins pins = new Pins();

    public Volumes(Drives drives, StateFolder state, Supplier<Configuration> stored, EventSink events) {
        this.drives = drives;
        this.stored = stored;
        this.events = events;
        chores = new Chores(new ChoreFile(state), drives, stored, events);
        captures = new Captures(drives);
    }

    /** Finishes or takes back what a crash has cut short. */
    public void recover() {
        Futures.await(chores.resume(), START_PATIENCE);
    }

    /** Whether nothing is at a path under a storage root. */
    public boolean isMissing(Path path) {
        return drives.work()
                .call(path, () -> !FileOrDevice.at(path, drives.roots().view()).exists());
    }

    Slot slot(ImageKey key, Pools pools) {
        return Slot.of(key, pools, drives);
    }

    Optional<Pool.Space> space(PoolConfig pool) {
        return drives.work().call(pool.place(), Pool.of(pool, drives)::space);
    }

    /** Side by side, and for no longer than a disk may be silent. */
    <R> List<R> onEach(Collection<ImageKey> keys, Pools pools, Function<Slot, R> work) {
        return drives.work().map(keys.stream().map(key -> slot(key, pools)).toList(), Slot::path, work);
    }
}
