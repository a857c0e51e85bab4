package io.nvmeof.drive;

import io.nvmeof.config.NamespaceKey;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** What tests of the whole control plane do to drives, in the place of time, a hung mount and the end of the process. */
public record DriveControls(Drives drives) {
    /** What upkeep does every few seconds. */
    public CompletableFuture<Void> check() {
        return forAll(Drive::check);
    }

    /** Ends once the calls to disks that no change waits for have. */
    public CompletableFuture<Void> idle() {
        return forAll(drive -> drive.afterDiskCall(() -> {}));
    }

    /** Closes every store, and notes nothing about any disk. */
    public CompletableFuture<Void> drop() {
        return forAll(drive ->
                drive.afterDiskCall(() -> Optional.ofNullable(drive.lease()).ifPresent(Lease::release)));
    }

    /** Has no call to a storage root begin before {@code answer} completes. */
    public void hang(Path root, CompletableFuture<?> answer) {
        for (int i = 0; i < DiskWork.THREADS_PER_ROOT; i++) {
            drives.work.workersFor(root).execute(answer::join);
        }
    }

    public boolean isClaimed(NamespaceKey key) {
        return drives.claims().isTaken(key);
    }

    private CompletableFuture<Void> forAll(Function<Drive, CompletableFuture<Void>> call) {
        return CompletableFuture.allOf(drives.all().stream().map(call).toArray(CompletableFuture[]::new));
    }
}
