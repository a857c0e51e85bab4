package io.nvmeof.core;

import io.nvmeof.core.catalog.Subsystem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every controller, by subsystem and controller id. Any thread; it locks, but only to connect and disconnect. */
public final class Controllers {
    private final Map<String, Map<Integer, Controller>> bySubsystem = new HashMap<>();
    private long lastConnectionId;

    /** Makes a controller, given its connection id and its controller id. */
    @FunctionalInterface
    interface Factory {
        Controller create(long connectionId, int controllerId);
    }

    /** Returns null if every id in the subsystem's range is taken. */
    synchronized @Nullable Controller add(Subsystem subsystem, Factory factory) {
        Map<Integer, Controller> present = bySubsystem.computeIfAbsent(subsystem.nqn(), _ -> new HashMap<>());
        int range = subsystem.controllerIdMax() - subsystem.controllerIdMin() + 1;
        // Ids go round, so that a host which still remembers a dead controller does not soon meet its id again.
        for (int tried = 0; tried < range; tried++) {
            int id = subsystem.controllerIdMin() + (int) ((lastConnectionId + tried) % range);
            if (!present.containsKey(id)) {
                Controller controller = factory.create(++lastConnectionId, id);
                present.put(id, controller);
                return controller;
            }
        }
        return null;
    }

    synchronized void remove(Controller controller) {
        bySubsystem.computeIfPresent(controller.subsystem().nqn(), (_, present) -> {
            present.remove(controller.id(), controller);
            return present.isEmpty() ? null : present;
        });
    }

    synchronized @Nullable Controller find(String subsystemNqn, int id) {
        return bySubsystem.getOrDefault(subsystemNqn, Map.of()).get(id);
    }

    public synchronized List<Controller> of(String subsystemNqn) {
        return List.copyOf(bySubsystem.getOrDefault(subsystemNqn, Map.of()).values());
    }

    synchronized List<Controller> all() {
        return bySubsystem.values().stream()
                .flatMap(present -> present.values().stream())
                .toList();
    }
}
