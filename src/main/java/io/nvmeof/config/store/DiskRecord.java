package io.nvmeof.config.store;

import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.field.BackendType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file or device that has been given an identity. The record outlives the namespace, which it names as it last was.
 *
 * @param bytes the size that hosts know
 * @param deviceId a device's WWID or device-mapper UUID
 */
public record DiskRecord(
        Identifiers identifiers,
        String nqn,
        int nsid,
        BackendType type,
        String path,
        @Nullable Integer blockSize,
        long bytes,
        @Nullable String deviceId,
        Evidence evidence,
        Faults faults) {

    /**
     * What may have cost acknowledged writes, and waits for an operator.
     *
     * @param loss how the backend was found to have lost data
     */
    public record Faults(boolean syncFailed, @Nullable String loss) {
        public static final Faults NONE = new Faults(false, null);
    }

    public List<String> names() {
        return identifiers.namesAt(key());
    }

    public NamespaceKey key() {
        return new NamespaceKey(nqn, nsid);
    }

    public DiskRecord with(Evidence newEvidence) {
        return new DiskRecord(identifiers, nqn, nsid, type, path, blockSize, bytes, deviceId, newEvidence, faults);
    }

    public DiskRecord with(Faults newFaults) {
        return new DiskRecord(identifiers, nqn, nsid, type, path, blockSize, bytes, deviceId, evidence, newFaults);
    }
}
