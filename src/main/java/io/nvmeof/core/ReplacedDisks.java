package io.nvmeof.core;

import io.nvmeof.core.catalog.KnownDisks;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.namespace.Namespace;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The namespaces that one controller withholds, because its host may take their ids for the disks that they replaced.
 *
 * <p>An Identify does not show that a host has let go of the old disk. Linux resends its I/O before it scans, and goes on
 * sending while it identifies; it removes a disk only afterwards. But it begins each scan that an event asks for by
 * reading the changed namespace list, and only when the last scan has ended. So the id stays inactive through one whole
 * scan, and the new disk comes with the next.
 *
 * <p>A host that identifies before it has an I/O queue, as SPDK's does, has nothing under way and may never look again.
 * It gets the new disk at once, as does a host that takes no events.
 */
final class ReplacedDisks {
    private enum Stage {
        ANNOUNCED,
        SCANNING,
        SEEN_INACTIVE
    }

    private static final class Withheld {
        final Namespace namespace;
        Stage stage = Stage.ANNOUNCED;

        Withheld(Namespace namespace) {
            this.namespace = namespace;
        }
    }

    private final Controller controller;
    private final KnownDisks known;
    private final KnownDisks.Path path;
    private NavigableMap<Integer, Withheld> withheld = new TreeMap<>();
    private Namespaces offered = Namespaces.NONE;

    /** For a host that has been let in. */
    ReplacedDisks(Controller controller) {
        this.controller = controller;
        known = controller.target().knownDisks();
        path = KnownDisks.Path.of(
                controller.subsystem().nqn(), controller.hostNqn(), controller.hostId(), controller.route());
        known.meet(path, controller.subsystem().namespaces());
    }

    /** Those of the subsystem's namespaces that are not withheld. Its host has so far seen {@code shown}. */
    Namespaces filter(Namespaces nowOffered, Namespaces shown) {
        if (!nowOffered.equals(offered)) {
            offered = nowOffered;
            findReplaced(shown);
        }
        return withheld.isEmpty() ? offered : offered.without(withheld.keySet());
    }

    private void findReplaced(Namespaces shown) {
        NavigableMap<Integer, Withheld> before = withheld;
        withheld = new TreeMap<>();
        for (Namespace namespace : offered.visibleTo(controller.hostNqn()).all()) {
            Withheld earlier = before.get(namespace.id());
            if (earlier != null && earlier.namespace.equals(namespace)) {
                withheld.put(namespace.id(), earlier);
            } else if (!namespace.namesSameDiskAs(shown.find(namespace.id()))
                    && known.mayMistake(path, namespace.naming())) {
                withheld.put(namespace.id(), new Withheld(namespace));
                controller.asyncEvents().namespaceChanged(namespace.id());
            }
        }
    }

    /** The host asks what the ids in a range name. Returns the namespaces that are no longer withheld. */
    List<Namespace> onIdentify(int firstId, int lastId) {
        NavigableMap<Integer, Withheld> asked = withheld.subMap(firstId, true, lastId, true);
        if (!controller.ioQueues().everClaimed() || !controller.asyncEvents().tellsOfNamespaces()) {
            return release(asked, _ -> true);
        }
        asked.forEach((id, each) -> {
            each.stage = each.stage == Stage.ANNOUNCED ? Stage.ANNOUNCED : Stage.SEEN_INACTIVE;
            controller.asyncEvents().namespaceChanged(id);
        });
        return List.of();
    }

    /** The host has read the changed namespace list. Returns the namespaces that are no longer withheld. */
    List<Namespace> onScan() {
        List<Namespace> released = release(withheld, each -> each.stage == Stage.SEEN_INACTIVE);
        withheld.values().forEach(each -> each.stage = Stage.SCANNING);
        return released;
    }

    private List<Namespace> release(NavigableMap<Integer, Withheld> among, Predicate<Withheld> chosen) {
        List<Namespace> released = among.values().stream()
                .filter(chosen)
                .map(each -> each.namespace)
                .toList();
        for (Namespace namespace : released) {
            withheld.remove(namespace.id());
            known.learnt(path, namespace.naming());
        }
        return released;
    }
}
