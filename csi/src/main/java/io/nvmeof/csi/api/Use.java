package io.nvmeof.csi.api;

import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.nvmeof.csi.api.Calls.refuse;

import io.nvmeof.csi.v1.VolumeCapability;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a volume is to be used.
 *
 * @param fileSystem null for a raw block device
 * @param shared whether several nodes may have it
 */
public record Use(@Nullable String fileSystem, List<String> mountFlags, boolean readOnly, boolean shared) {
    private static final Set<String> FILE_SYSTEMS = Set.of("ext4", "xfs");

    /** Refuses what the driver cannot do safely. */
    public static Use of(VolumeCapability capability) {
        if (!capability.hasBlock() && !capability.hasMount()) {
            throw refuse(INVALID_ARGUMENT, "a volume capability with an access type is required");
        }
        String stated = capability.getMount().getFsType().strip().toLowerCase(Locale.ROOT);
        String fileSystem = capability.hasBlock() ? null : stated.isEmpty() ? "ext4" : stated;
        if (fileSystem != null && !FILE_SYSTEMS.contains(fileSystem)) {
            throw refuse(INVALID_ARGUMENT, "the file system must be ext4 or xfs, not '" + fileSystem + "'");
        }
        List<String> flags = capability.getMount().getMountFlagsList();
        return switch (capability.getAccessMode().getMode()) {
            case SINGLE_NODE_WRITER, SINGLE_NODE_SINGLE_WRITER, SINGLE_NODE_MULTI_WRITER ->
                new Use(fileSystem, flags, false, false);
            case SINGLE_NODE_READER_ONLY -> new Use(fileSystem, flags, true, false);
            case MULTI_NODE_READER_ONLY -> new Use(fileSystem, flags, true, true);
            case MULTI_NODE_MULTI_WRITER -> {
                if (fileSystem != null) {
                    throw refuse(
                            INVALID_ARGUMENT,
                            "several nodes would destroy " + fileSystem
                                    + " by writing to it; ReadWriteMany needs volumeMode: Block");
                }
                yield new Use(null, flags, false, true);
            }
            case UNKNOWN, MULTI_NODE_SINGLE_WRITER, UNRECOGNIZED ->
                throw refuse(
                        INVALID_ARGUMENT,
                        "the access mode " + capability.getAccessMode().getMode() + " is not offered");
        };
    }
}
