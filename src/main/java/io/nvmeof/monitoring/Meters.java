package io.nvmeof.monitoring;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.Collector;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;

/**
 * Adds the target's samples to Micrometer's scrape. They are read from plain counters each time, and not registered one
 * by one: ten thousand namespaces cost nothing between scrapes, and a meter goes when its object does.
 */
@Singleton
@SuppressWarnings("deprecation") // The registry that Quarkus ships.
final class Meters extends Collector implements Collector.Describable {
    private final NamespaceMeters namespaces;
    private final FabricMeters fabric;
    private final ServiceMeters service;
    private final PoolMeters pools;

    Meters(NamespaceMeters namespaces, FabricMeters fabric, ServiceMeters service, PoolMeters pools) {
        this.pools = pools;
        this.namespaces = namespaces;
        this.fabric = fabric;
        this.service = service;
    }

    void install(@Observes StartupEvent event, PrometheusMeterRegistry registry) {
        registry.getPrometheusRegistry().register(this);
    }

    /** Or the registry would scrape once during the start, to learn the names. */
    @Override
    public List<MetricFamilySamples> describe() {
        return List.of();
    }

    @Override
    public List<MetricFamilySamples> collect() {
        Scrape scrape = new Scrape();
        service.addTo(scrape);
        fabric.addTo(scrape);
        pools.addTo(scrape);
        namespaces.addTo(scrape);
        return scrape.families();
    }
}
