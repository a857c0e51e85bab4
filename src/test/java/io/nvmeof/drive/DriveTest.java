package io.nvmeof.drive;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.storage.Storage;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DriveTest {
    @Test
    void theStoreIsClosedAlthoughTheLastCallToItsDiskFailed() {
        var identifiers = new Identifiers(Identifiers.NO_UUID, Identifiers.NO_NGUID, Identifiers.NO_EUI64);
        var backend = new BackendConfig.Null(512L);
        var disk = new Disk(new NamespaceKey("disks", 1), identifiers, backend, null, 512, true, true, false, false);
        var drive = new Drive(disk, VolatileDriver.NULL, null, Runnable::run, _ -> {}, new DriveIndex());
        var lease = new Lease(Storage.openNull(backend.size()), null);
        drive.attach(lease);
        assertThat(drive.afterDiskCall(() -> {
                    throw new IllegalStateException("a fault");
                }))
                .isCompletedExceptionally();

        drive.retireAfter(CompletableFuture.completedFuture(null)).join();

        assertThat(lease.share()).as("it is still open").isFalse();
    }
}
