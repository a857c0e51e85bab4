package io.nvmeof.core.limit;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The limit of one host or one namespace, with the turns that are booked under it. Any thread. */
public final class RateLimit {
    private final @Nullable Integer iops;
    private final @Nullable Long bytesPerSecond;
    final @Nullable Schedule commands;
    final @Nullable Schedule bytes;

    /** Null stands for no limit of that kind. */
    public RateLimit(@Nullable Integer iops, @Nullable Long bytesPerSecond) {
        this.iops = iops;
        this.bytesPerSecond = bytesPerSecond;
        commands = iops == null ? null : new Schedule(iops);
        bytes = bytesPerSecond == null ? null : new Schedule(bytesPerSecond);
    }

    public boolean hasRatesOf(RateLimit other) {
        return Objects.equals(iops, other.iops) && Objects.equals(bytesPerSecond, other.bytesPerSecond);
    }
}
