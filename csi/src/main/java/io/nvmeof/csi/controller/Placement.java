package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static io.nvmeof.csi.api.Calls.refuse;

import io.nvmeof.csi.api.Zones;
import io.nvmeof.csi.v1.CreateVolumeRequest;
import io.nvmeof.csi.v1.Topology;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Chooses the target for a new volume. */
@Singleton
record Placement(Targets targets) {
    /** @param freeBytes 0 if the pool does not tell */
    private record Offer(long freeBytes, long provisionedBytes) {
        /** Volumes take their space late, so free space alone would send a burst of claims to one target. */
        double room() {
            return (freeBytes + 1.0) / (provisionedBytes + freeBytes + 1.0) * (freeBytes + 1.0);
        }
    }

    /** Those that have the pool and a listener that the class allows, in a zone that will do. The best comes first. */
    List<Target> candidates(Parameters parameters, CreateVolumeRequest.Requirement where, long bytes) {
        List<String> preferred = Zones.in(where.getPreferredList());
        List<Target> found = offers(parameters).stream()
                .filter(offer -> allows(where, parameters, offer.target())
                        && (offer.value().freeBytes == 0 || offer.value().freeBytes >= bytes))
                .sorted(Comparator.<Targets.Reply<Offer>>comparingInt(offer ->
                                Math.floorMod(preferred.indexOf(offer.target().zone()), preferred.size() + 1))
                        .thenComparingDouble(offer -> -offer.value().room()))
                .map(Targets.Reply::target)
                .toList();
        if (found.isEmpty()) {
            throw refuse(
                    RESOURCE_EXHAUSTED,
                    "no target that is not drained has a listener for %s and %d bytes free in a pool '%s'%s"
                            .formatted(
                                    String.join(" or ", parameters.transports()),
                                    bytes,
                                    parameters.pool(),
                                    parameters.crossZone() || where.getRequisiteCount() == 0
                                            ? ""
                                            : " in the zones " + Zones.in(where.getRequisiteList())));
        }
        return found;
    }

    static boolean allows(CreateVolumeRequest.Requirement where, Parameters parameters, Target target) {
        List<String> requisite = Zones.in(where.getRequisiteList());
        return parameters.crossZone() || requisite.isEmpty() || requisite.contains(target.zone());
    }

    long freeBytes(Parameters parameters, Topology topology) {
        var where = CreateVolumeRequest.Requirement.newBuilder()
                .addRequisite(topology)
                .build();
        return offers(parameters).stream()
                .filter(offer -> allows(where, parameters, offer.target()))
                .mapToLong(offer -> offer.value().freeBytes)
                .sum();
    }

    private List<Targets.Reply<Offer>> offers(Parameters parameters) {
        return targets.askThoseThere(target -> offerOf(target, parameters)).stream()
                .flatMap(reply -> reply.value().map(offer -> new Targets.Reply<>(reply.target(), offer)).stream())
                .toList();
    }

    private static boolean isDrained(Target target) {
        return target.find("/drain")
                .filter(drain -> drain.path("drained").asBoolean())
                .isPresent();
    }

    private static Optional<Offer> offerOf(Target target, Parameters parameters) {
        return target.find("/pools/" + parameters.pool())
                .map(pool -> pool.path("status"))
                .filter(status -> status.path("state").asText().equals("available")
                        && status.path("freeBytes").asLong(1) > 0
                        && !Routes.to(target, parameters).isEmpty())
                .filter(_ -> !isDrained(target))
                .map(status -> new Offer(
                        status.path("freeBytes").asLong(),
                        status.path("provisionedBytes").asLong()));
    }
}
