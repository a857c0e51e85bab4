package io.nvmeof.core;

import io.nvmeof.core.catalog.Catalog;
import io.nvmeof.core.catalog.DiscoveryLog;
import io.nvmeof.core.catalog.HostTerms;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Portal;
import io.nvmeof.core.catalog.ShownNamespaces;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.nvme.DiscoveryEntry;
import io.nvmeof.nvme.Notice;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A controller's part of the configuration, kept in step with it. It changes on the admin queue's reactor; I/O queues on
 * other reactors read the volatile fields.
 */
public final class CatalogView {
    private final Controller controller;

    private Catalog followed;
    private long anaChanges;
    private boolean authenticates;

    /** Null until the host is let in, and for a discovery controller. */
    private @Nullable ReplacedDisks replaced;

    private volatile Subsystem subsystem;
    private volatile ShownNamespaces shown;
    private final BitSet identified = new BitSet();
    private volatile int identifiedCount;

    CatalogView(Controller controller, Catalog catalog, Subsystem subsystem) {
        this.controller = controller;
        this.subsystem = subsystem;
        followed = catalog;
        authenticates = subsystem.credentialsOf(controller.hostNqn()) != null;
        Portal portal = catalog.portal(controller.route().listener());
        shown = new ShownNamespaces(
                Namespaces.NONE, controller.hostNqn(), portal == null ? Map.of() : portal.anaStates(), HostTerms.FREE);
    }

    /** The host is let in, and sees namespaces from now on. */
    void onAdmitted() {
        if (replaced == null && !controller.isDiscovery()) {
            replaced = new ReplacedDisks(controller);
            shown = nextShown();
        }
    }

    /** Before the host is told what the ids in a range name. */
    public void onIdentify(int firstId, int lastId) {
        if (replaced != null) {
            show(replaced.onIdentify(firstId, lastId));
        }
    }

    /** The host has been given the description of a namespace that it sees. */
    public void onDescribed(int id) {
        identified.set(id);
        identifiedCount = identified.cardinality();
    }

    int identifiedNamespaces() {
        return identifiedCount;
    }

    public void onChangedNamespacesRead() {
        if (replaced != null) {
            show(replaced.onScan());
        }
    }

    private void show(List<Namespace> released) {
        if (released.isEmpty()) {
            return;
        }
        expose(nextShown());
        // Linux takes a new disk on no path while it has the old one on any, so its other paths must look again.
        for (Controller other : controller.target().registry().of(subsystem.nqn())) {
            if (!other.equals(controller) && other.hostNqn().equals(controller.hostNqn())) {
                other.reactor().execute(() -> released.forEach(other.view()::announce));
            }
        }
    }

    private void announce(Namespace namespace) {
        if (namespace.equals(shown.namespaces().find(namespace.id()))) {
            controller.asyncEvents().namespaceChanged(namespace.id());
        }
    }

    private ShownNamespaces nextShown() {
        return shown.next(
                replaced == null ? Namespaces.NONE : replaced.filter(subsystem.namespaces(), shown.namespaces()),
                followed.portal(controller.route().listener()),
                subsystem.termsOf(controller.hostNqn()));
    }

    Subsystem subsystem() {
        return subsystem;
    }

    ShownNamespaces shown() {
        return shown;
    }

    boolean authenticates() {
        return authenticates;
    }

    public long anaChanges() {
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
            followSubsystem(before, followed.find(subsystem.nqn()));
        }
    }

    private void followDiscoveryLog(Catalog before) {
        if (before.discoveryGeneration() != followed.discoveryGeneration()
                && !discoveryLog(before).equals(discoveryLog(followed))) {
            controller.asyncEvents().raise(Notice.DISCOVERY_LOG_CHANGED);
        }
    }

    private List<DiscoveryEntry> discoveryLog(Catalog catalog) {
        return DiscoveryLog.entries(catalog, controller.route(), controller.hostNqn());
    }

    private void followSubsystem(Catalog before, @Nullable Subsystem next) {
        String hostNqn = controller.hostNqn();
        String listener = controller.route().listener();
        if (next == null) {
            controller.end("the subsystem was deleted");
        } else if (!next.allows(hostNqn)) {
            controller.end("the host is no longer allowed");
        } else if (!next.isServedOn(listener)) {
            controller.end("the subsystem is no longer served on this listener");
        } else if (before.portal(listener) != null && followed.portal(listener) == null) {
            controller.end("the listener was deleted");
        } else if (!authenticates && next.credentialsOf(hostNqn) != null) {
            controller.end("the host must authenticate from now on");
        } else {
            authenticates = next.credentialsOf(hostNqn) != null;
            subsystem = next;
            expose(nextShown());
        }
    }

    /** The namespace has grown, or has gained or lost its store. */
    void namespaceChanged(Namespace namespace) {
        if (namespace.equals(shown.namespaces().find(namespace.id()))) {
            if (namespace.isUsable()) {
                controller.asyncEvents().namespaceChanged(namespace.id());
            }
            if (namespace.definition().shared()) {
                expose(shown.renewed());
            }
        }
    }

    private void expose(ShownNamespaces next) {
        ShownNamespaces before = shown;
        if (next.equals(before)) {
            return;
        }
        shown = next;
        AsyncEvents events = controller.asyncEvents();
        IntStream.concat(before.unlike(next), next.unlike(before)).forEach(events::namespaceChanged);
        if (!next.groups().equals(before.groups())) {
            anaChanges++;
            events.raise(Notice.ANA_CHANGED);
        }
    }
}
