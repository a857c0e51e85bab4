package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.VolumeConfig;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** How much a pool may promise. */
final class Overcommitment {
    private static final BigDecimal DEFAULT_RATIO = BigDecimal.TEN;

    /** Up to this size a thin volume is common even in a small pool. */
    private static final long ALWAYS_PLAUSIBLE_BYTES = 1L << 40;

    private Overcommitment() {}

    static double provisionedBytes(String pool, Pools pools) {
        return pools.volumes().values().stream()
                .filter(volume -> volume.pool().equals(pool))
                .mapToDouble(VolumeConfig::size)
                .sum();
    }

    /** @param larger the volumes of the pool that a change makes or grows */
    static void check(PoolConfig pool, Optional<Pool.Space> space, List<VolumeConfig> larger, Pools after) {
        long capacity = space.map(Pool.Space::capacityBytes).orElse(0L);
        long most = requireNonNullElse(pool.maxVolumeSize(), Math.max(capacity, ALWAYS_PLAUSIBLE_BYTES));
        ObjectKey key = ObjectKey.ofPool(pool.name());
        for (VolumeConfig volume : larger) {
            if (volume.size() > most) {
                throw conflict("%s would have %d bytes, and the maxVolumeSize of %s is %d"
                        .formatted(volume.key(), volume.size(), key, most));
            }
        }
        BigDecimal ratio = requireNonNullElse(pool.overcommit(), DEFAULT_RATIO);
        double provisioned = provisionedBytes(pool.name(), after);
        if (!larger.isEmpty() && capacity > 0 && provisioned > ratio.doubleValue() * capacity) {
            throw conflict(
                    "the volumes of %s would have %d bytes in all; its capacity is %d, and its overcommit allows %s times that"
                            .formatted(key, (long) provisioned, capacity, ratio));
        }
    }
}
