package io.nvmeof.monitoring;

import io.nvmeof.pool.PoolSurvey;
import jakarta.inject.Singleton;
import java.util.Optional;

/** The meters of each pool. They are a few seconds old, since a scrape must not wait for a disk. */
@Singleton
record PoolMeters(PoolSurvey survey) {
    void addTo(Scrape scrape) {
        var available = scrape.gauge("pool_available", "1 if the pool answers.", "pool");
        var capacity = scrape.gauge("pool_capacity_bytes", "What the pool can hold.", "pool");
        var free = scrape.gauge("pool_free_bytes", "What is free in the pool.", "pool");
        var provisioned = scrape.gauge("pool_provisioned_bytes", "The sum of its volumes' sizes.", "pool");
        var volumes = scrape.gauge("pool_volumes", "The volumes in the pool.", "pool");
        survey.recent().forEach((name, pool) -> {
            available.add(pool.reason() == null ? 1 : 0, name);
            Optional.ofNullable(pool.capacityBytes()).ifPresent(bytes -> capacity.add(bytes, name));
            Optional.ofNullable(pool.freeBytes()).ifPresent(bytes -> free.add(bytes, name));
            provisioned.add(pool.provisionedBytes(), name);
            volumes.add(pool.volumes(), name);
        });
    }
}
