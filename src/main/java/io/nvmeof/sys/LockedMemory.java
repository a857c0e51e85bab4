package io.nvmeof.sys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** The {@code memlock} limit, and what the kernel counts against it when memory is registered for RDMA. */
public record LockedMemory(long limitBytes, long pinnedBytes) {
    private static final int CAP_IPC_LOCK = 14;

    /** Empty if no limit holds for this process. */
    public static Optional<LockedMemory> ifLimited() {
        long limit = Libc.lockedMemoryLimit();
        if (limit < 0) {
            return Optional.empty();
        }
        try {
            String status = Files.readString(Path.of("/proc/self/status"), ISO_8859_1);
            boolean exempt = (Long.parseUnsignedLong(field(status, "CapEff"), 16) & (1L << CAP_IPC_LOCK)) != 0;
            return exempt
                    ? Optional.empty()
                    : Optional.of(new LockedMemory(limit, Long.parseLong(field(status, "VmPin")) << 10));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether this much may be locked for the sake of speed. Half of the limit is kept for the hosts' queues. */
    public static boolean canSpare(long bytes) {
        try {
            return ifLimited()
                    .filter(memory -> memory.freeBytes() - bytes < memory.limitBytes() / 2)
                    .isEmpty();
        } catch (UncheckedIOException unknown) {
            return false;
        }
    }

    private static String field(String status, String name) {
        return Pattern.compile("^" + name + ":\\s*(\\w+)", Pattern.MULTILINE)
                .matcher(status)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    public long freeBytes() {
        return limitBytes - pinnedBytes;
    }
}
