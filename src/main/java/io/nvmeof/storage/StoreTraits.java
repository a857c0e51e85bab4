package io.nvmeof.storage;

import io.nvmeof.sys.Memory;
import java.util.Optional;

/**
 * What a store is like.
 *
 * @param logicalBlockBytes the smallest block size that a namespace on it can have
 * @param physicalBlockBytes the smallest write that needs no read first, and which a loss of power does not tear
 * @param minimumIoBytes the smallest write that costs no extra work, such as a stripe's chunk
 * @param optimalIoBytes the size that the device prefers, or 0
 * @param discardGranularityBytes the unit in which it frees space, or 0
 * @param discardZeroes whether discarded blocks read as zeros
 * @param identity a block device's WWID or device-mapper UUID, where it has one
 */
public record StoreTraits(
        int logicalBlockBytes,
        int physicalBlockBytes,
        int minimumIoBytes,
        int optimalIoBytes,
        int discardGranularityBytes,
        boolean discardZeroes,
        Optional<String> identity) {
    /** Files and memory, which work in pages. */
    public static final StoreTraits PAGED =
            new StoreTraits(512, 512, 512, 0, Memory.PAGE_BYTES, true, Optional.empty());
}
