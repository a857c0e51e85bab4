package io.nvmeof.drive.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.store.DiskFile;
import io.nvmeof.config.store.Inode;
import io.nvmeof.config.store.StateFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KnownMountsTest {
    /** A mount point on every system. It is only looked at. */
    private static final Path MOUNT = Path.of("/proc");

    @Test
    void aFirstMountIsAcceptedByItsFirstFileAndNotByAQuestion(@TempDir Path folder) throws IOException {
        try (StateFolder state = StateFolder.open(folder)) {
            Identities identities = new Identities(state, List.of(MOUNT));
            var bare = new DiskFile.Place(MOUNT.toString(), new Inode(77, 0), false);
            identities.ledger().put(bare);

            assertThat(identities.mounts().change(MOUNT)).isEmpty();
            assertThat(identities.ledger().place(MOUNT)).isEqualTo(bare);

            identities.mounts().acceptFirstMounts(MOUNT.resolve("disk"));
            assertThat(identities.ledger().place(MOUNT).mountPoint()).isTrue();
        }
    }
}
