package io.nvmeof.target;

import io.nvmeof.nvme.Notice;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A controller's part of the configuration, kept in step with it. It changes on the admin queue's reactor; I/O queues on
 * other reactors read the volatile fields.
 */
final class CatalogView {
    private final Controller controller;

    private Catalog followed;
    private long anaChanges;
    private boolean authenticates;
    private volatile Subsystem subsystem;
    private volatile Exposure exposure;

    CatalogView(Controller controller, Catalog catalog, Subsystem subsystem) {
        this.controller = controller;
        this.subsystem = subsystem;
        followed = catalog;
        authenticates = subsystem.credentials().containsKey(controller.hostNqn());
        Portal portal = catalog.portal(controller.route().listener());
        exposure = new Exposure(
                subsystem.namespaces(), controller.hostNqn(), portal == null ? Map.of() : portal.anaStates());
    }

    Subsystem subsystem() {
        return subsystem;
    }

    Exposure exposure() {
        return exposure;
    }

    boolean authenticates() {
        return authenticates;
    }

    long anaChanges() {
        return anaChanges;
    }

    /** Takes on the present configuration: ends the controller if that no longer allows it, or tells the host what is new. */
    void follow() {
        Catalog before = followed;
        followed = controller.target().catalog();
        if (controller.endReason() != null) {
            return;
        }
        if (controller.isDiscovery()) {
            followDiscoveryLog(before);
        } else {
            followSubsystem(followed.find(subsystem.nqn()));
        }
    }

    private void followDiscoveryLog(Catalog before) {
        if (before.discoveryGeneration() != followed.discoveryGeneration()
                && !DiscoveryLog.entries(before, controller).equals(DiscoveryLog.entries(followed, controller))) {
            controller.asyncEvents().raise(Notice.DISCOVERY_LOG_CHANGED);
        }
    }

    private void followSubsystem(@Nullable Subsystem next) {
        String hostNqn = controller.hostNqn();
        String listener = controller.route().listener();
        if (next == null) {
            controller.end("the subsystem was deleted");
        } else if (!next.allows(hostNqn)) {
            controller.end("the host is no longer allowed");
        } else if (!next.isServedOn(listener)) {
            controller.end("the subsystem is no longer served on this listener");
        } else if (!authenticates && next.credentials().containsKey(hostNqn)) {
            controller.end("the host must authenticate from now on");
        } else {
            authenticates = next.credentials().containsKey(hostNqn);
            subsystem = next;
            expose(exposure.next(next.namespaces(), followed.portal(listener)));
        }
    }

    /** The namespace has grown, or has gained or lost its store. */
    void namespaceChanged(Namespace namespace) {
        if (namespace.equals(exposure.namespaces().find(namespace.id()))) {
            if (namespace.isUsable()) {
                controller.asyncEvents().namespaceChanged(namespace.id());
            }
            if (namespace.spec().shared()) {
                expose(exposure.renewed());
            }
        }
    }

    private void expose(Exposure next) {
        Exposure before = exposure;
        if (next.equals(before)) {
            return;
        }
        exposure = next;
        AsyncEvents events = controller.asyncEvents();
        IntStream.concat(before.unlike(next), next.unlike(before)).forEach(events::namespaceChanged);
        if (!next.groups().equals(before.groups())) {
            anaChanges++;
            events.raise(Notice.ANA_CHANGED);
        }
    }
}
