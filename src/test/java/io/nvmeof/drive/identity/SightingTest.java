package io.nvmeof.drive.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Identifiers;
import io.nvmeof.config.field.BackendType;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.Inode;
import org.junit.jupiter.api.Test;

/** On a file system that keeps no time of birth, such as NFS, a new file may get the number of a deleted one. */
class SightingTest {
    private static final Inode UNBORN = new Inode(12, 0);
    private static final Identifiers IDS =
            new Identifiers("7c1e5a90-2b3d-4f68-9e07-a41d6c83b2f5", "0".repeat(32), "0".repeat(16));
    private static final Tag TAG = Tag.after(null, IDS.uuid());

    private final Evidence untagged = Evidence.none(true).withInode(UNBORN);

    @Test
    void aFileThatHasLostItsTagIsAnotherFile() {
        DiskRecord known = record(untagged.withOwnTag(TAG.token()));
        assertThat(sighting(TAG).judge(known, false).objection()).isNull();
        assertThat(sighting(null).judge(known, false).objection()).isEqualTo("the file has been replaced");
    }

    @Test
    void aFileThatNeverTookATagIsKnownByItsNumber() {
        assertThat(sighting(null).judge(record(untagged), false).objection()).isNull();
    }

    private static Sighting sighting(Tag tag) {
        return new Sighting(BackendType.FILE, UNBORN, 4096, 0, null, tag, 0);
    }

    private static DiskRecord record(Evidence evidence) {
        return new DiskRecord(
                IDS, "disks", 1, BackendType.FILE, "/a", 512, 4096, null, evidence, DiskRecord.Faults.NONE);
    }
}
