package io.nvmeof.core.namespace;

import io.nvmeof.nvme.TargetLimits;
import java.util.UUID;

/**
 * What never changes about a namespace.
 *
 * @param uuid all zeros for none, as with the other two identifiers
 * @param nguid the 16 bytes in the order of a UUID's
 * @param shared whether another target may serve the same backend, which rules out reservations and fused commands
 * @param knownSizeBytes the size to report until a store is attached; with none, hosts drop the disk
 */
public record NamespaceDefinition(
        String subsystemNqn,
        int id,
        UUID uuid,
        UUID nguid,
        long eui64,
        int blockBytes,
        boolean readOnly,
        boolean shared,
        long knownSizeBytes) {

    public NamespaceDefinition {
        if (id < 1 || id > TargetLimits.MAX_NAMESPACE_ID || Integer.bitCount(blockBytes) != 1 || blockBytes < 512) {
            throw new IllegalArgumentException("Namespace " + id + " with blocks of " + blockBytes + " bytes");
        }
    }
}
