package io.nvmeof.volume;

import io.nvmeof.config.NamespaceKey;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** What tests of the whole control plane do to volumes, in the place of time, a hung mount and the end of the process. */
public record VolumeControls(Volumes volumes) {
    /** What upkeep does every few seconds. */
    public CompletableFuture<Void> check() {
        return forAll(Volume::check);
    }

    /** Ends once the calls to disks that no change waits for have. */
    public CompletableFuture<Void> idle() {
        return forAll(volume -> volume.afterDiskCall(() -> {}));
    }

    /** Closes every store, and notes nothing about any disk. */
    public CompletableFuture<Void> drop() {
        return forAll(volume ->
                volume.afterDiskCall(() -> Optional.ofNullable(volume.lease()).ifPresent(Lease::release)));
    }

    /** Has no call to a storage root begin before {@code answer} completes. */
    public void hang(Path root, CompletableFuture<?> answer) {
        for (int i = 0; i < DiskWork.THREADS_PER_ROOT; i++) {
            volumes.work.workersFor(root).execute(answer::join);
        }
    }

    public boolean isClaimed(NamespaceKey key) {
        return volumes.claims().isTaken(key);
    }

    private CompletableFuture<Void> forAll(Function<Volume, CompletableFuture<Void>> call) {
        return CompletableFuture.allOf(volumes.all().stream().map(call).toArray(CompletableFuture[]::new));
    }
}
