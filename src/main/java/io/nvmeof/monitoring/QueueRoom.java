package io.nvmeof.monitoring;

import io.nvmeof.sys.LockedMemory;
import java.util.Optional;

/** Whether the {@code memlock} limit, once the buffer pool is locked, leaves room for the queues of one host. */
final class QueueRoom {
    /** An admin queue, and an I/O queue for each of two processors. */
    private static final int QUEUES_OF_A_SMALL_HOST = 3;

    private static final long QUEUE_BYTES = 560 << 10;
    private static final long QUEUE_BYTES_ON_IWARP = 3600 << 10;

    private QueueRoom() {}

    /** @param queues those that exist now, whose memory is a host's already */
    static Optional<String> lack(LockedMemory memory, int queues, boolean onlyIwarp) {
        long each = onlyIwarp ? QUEUE_BYTES_ON_IWARP : QUEUE_BYTES;
        if (memory.freeBytes() >= (QUEUES_OF_A_SMALL_HOST - queues) * each || queues >= QUEUES_OF_A_SMALL_HOST) {
            return Optional.empty();
        }
        return Optional.of(
                ("the memlock limit of %d KiB leaves %d KiB, and each of a host's queues locks %d KiB: raise it "
                                + "(ulimit -l unlimited, or LimitMEMLOCK=infinity in systemd), or lower NVMEOF_BUFFER_POOL_SIZE")
                        .formatted(memory.limitBytes() >> 10, Math.max(0, memory.freeBytes()) >> 10, each >> 10));
    }
}
