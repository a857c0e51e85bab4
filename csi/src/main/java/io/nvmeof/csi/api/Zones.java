package io.nvmeof.csi.api;

import io.nvmeof.csi.v1.Topology;
import java.util.List;
import java.util.stream.Stream;

/** The driver's one topology key. Its value is a node's zone. */
public final class Zones {
    public static final String KEY = "topology.csi.nvmeof.io/zone";

    /** That of a node which has no zone. */
    public static final String NONE = "default";

    private Zones() {}

    public static Topology topologyOf(String zone) {
        return Topology.newBuilder().putSegments(KEY, zone).build();
    }

    public static List<String> in(List<Topology> topologies) {
        return topologies.stream()
                .flatMap(topology -> Stream.ofNullable(topology.getSegmentsMap().get(KEY)))
                .distinct()
                .toList();
    }
}
