package io.nvmeof.core.catalog;

import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.AnaState;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The writes that one change of the catalog forbids while they are in a store. They are judged by the catalogs and not
 * by their controllers, since a write outlives the controller that its host has given up.
 */
public record Revocation(Catalog before, Catalog after) {
    private enum Obstacle {
        NAMESPACE_GONE,
        HOST_NOT_ALLOWED,
        HOST_NEEDS_KEY,
        HIDDEN_FROM_HOST,
        NOT_ON_LISTENER,
        PATH_INACCESSIBLE,
        SUSPENDED
    }

    /** Call it once no command starts under the old rules. A hung disk hangs the future, if it holds such a write. */
    public CompletableFuture<Void> awaitWrites() {
        boolean samePaths = before.portals().equals(after.portals());
        return CompletableFuture.allOf(before.subsystems().stream()
                .filter(subsystem -> !samePaths || !subsystem.equals(after.find(subsystem.nqn())))
                .flatMap(subsystem -> subsystem.namespaces().all().stream())
                .filter(Namespace::wasUsed)
                .map(namespace -> namespace.quiesce(this::forbids))
                .toArray(CompletableFuture[]::new));
    }

    /** What an earlier change forbade does not count, or one hung write would hold up every later change. */
    private boolean forbids(NamespaceAccess command) {
        return command.effect().changesBlocks() && !obstacles(before, command).containsAll(obstacles(after, command));
    }

    private static Set<Obstacle> obstacles(Catalog catalog, NamespaceAccess write) {
        Namespace namespace = write.namespace();
        Subsystem subsystem = catalog.find(namespace.definition().subsystemNqn());
        Namespaces.Member member =
                subsystem == null ? null : subsystem.namespaces().member(namespace.id());
        if (subsystem == null || member == null || !member.namespace().equals(namespace)) {
            return EnumSet.of(Obstacle.NAMESPACE_GONE);
        }
        String host = write.sender().hostNqn();
        Portal portal = catalog.portal(write.sender().listener());
        Set<Obstacle> found = EnumSet.noneOf(Obstacle.class);
        if (!subsystem.allows(host)) {
            found.add(Obstacle.HOST_NOT_ALLOWED);
        }
        if (subsystem.credentialsOf(host) != null) {
            found.add(Obstacle.HOST_NEEDS_KEY);
        }
        if (subsystem.termsOf(host).suspended()) {
            found.add(Obstacle.SUSPENDED);
        }
        if (!member.isVisibleTo(host)) {
            found.add(Obstacle.HIDDEN_FROM_HOST);
        }
        if (portal == null || !subsystem.isServedOn(portal.name())) {
            found.add(Obstacle.NOT_ON_LISTENER);
        }
        if (portal != null && portal.anaStates().get(member.anaGroup()) == AnaState.INACCESSIBLE) {
            found.add(Obstacle.PATH_INACCESSIBLE);
        }
        return found;
    }
}
