package io.nvmeof.core.admin;

import io.nvmeof.core.Controller;
import io.nvmeof.nvme.Opcodes.Feature;
import io.nvmeof.nvme.Struct;
import java.util.Set;

/** The features that one kind of controller has, by what a value applies to. */
record FeatureSet(Set<Integer> ofController, Set<Integer> ofNamespace) {
    private static final FeatureSet DISCOVERY =
            new FeatureSet(Set.of(Feature.ASYNC_EVENTS, Feature.KEEP_ALIVE_TIMER), Set.of());

    private static final FeatureSet IO = new FeatureSet(
            Set.of(
                    Feature.ARBITRATION,
                    Feature.POWER_MANAGEMENT,
                    Feature.TEMPERATURE_THRESHOLD,
                    Feature.VOLATILE_WRITE_CACHE,
                    Feature.NUMBER_OF_QUEUES,
                    Feature.WRITE_ATOMICITY,
                    Feature.ASYNC_EVENTS,
                    Feature.KEEP_ALIVE_TIMER,
                    Feature.HOST_BEHAVIOR,
                    Feature.HOST_IDENTIFIER),
            Set.of(Feature.ERROR_RECOVERY, Feature.RESERVATION_NOTIFICATION_MASK, Feature.RESERVATION_PERSISTENCE));

    private static final int SUPPORTED = 1;
    private static final int NAMESPACE_SCOPE = 1 << 20;
    private static final int CONTROLLER_SCOPE = 1 << 21;

    static FeatureSet of(Controller controller) {
        return controller.isDiscovery() ? DISCOVERY : IO;
    }

    boolean contains(int feature) {
        return ofController.contains(feature) || ofNamespace.contains(feature);
    }

    Struct effectsLog() {
        Struct page = Struct.allocate(LogPages.LIST_BYTES);
        ofController.forEach(feature -> page.u32(feature * Integer.BYTES, SUPPORTED | CONTROLLER_SCOPE));
        ofNamespace.forEach(feature -> page.u32(feature * Integer.BYTES, SUPPORTED | NAMESPACE_SCOPE));
        return page;
    }
}
