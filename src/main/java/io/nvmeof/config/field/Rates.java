package io.nvmeof.config.field;

import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.LimitsSpec;
import org.jspecify.annotations.Nullable;

/** The most that a host or a namespace may do in a second. A null is no limit of that kind. */
public record Rates(@Nullable Integer iops, @Nullable Long bytesPerSecond) {
    /** Returns null for no limit at all. */
    public static @Nullable Rates from(@Nullable LimitsSpec spec) {
        if (spec == null || (spec.iops() == null && spec.bytesPerSecond() == null)) {
            return null;
        }
        Long bytes =
                spec.bytesPerSecond() == null ? null : spec.bytesPerSecond().bytes();
        if (bytes != null && (bytes < Limits.LEAST_BYTES_PER_SECOND || bytes > Limits.BYTES_PER_SECOND)) {
            throw ConfigException.invalid(
                    "limits.bytesPerSecond",
                    "must be from 64KiB to 256GiB, or be left out, and not " + bytes + " bytes");
        }
        return new Rates(
                spec.iops() == null ? null : Fields.inRange("limits.iops", spec.iops(), 1, Limits.IOPS), bytes);
    }

    public static @Nullable LimitsSpec specOf(@Nullable Rates rates) {
        return rates == null
                ? null
                : new LimitsSpec(
                        rates.iops, rates.bytesPerSecond == null ? null : new BackendSpec.Size(rates.bytesPerSecond));
    }
}
