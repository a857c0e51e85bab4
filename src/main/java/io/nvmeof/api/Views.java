package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.format.Documents;
import io.nvmeof.control.Statuses;
import java.util.stream.Stream;

/**
 * Objects as a GET shows them: the fields that a PUT takes, and a status. A view can be written once, since its members
 * are made only then, one at a time.
 */
record Views(Statuses.Snapshot status) {
    ObjectNode listener(ListenerConfig listener) {
        return withStatus(listener.spec(), status.of(listener));
    }

    ObjectNode referral(ReferralConfig referral) {
        return withStatus(referral.spec(), new Statuses.OfReferral(referral.file()));
    }

    ObjectNode subsystem(SubsystemConfig subsystem) {
        return withStatus(subsystem.ownSpec(), status.of(subsystem))
                .putPOJO("namespaces", namespaces(subsystem).iterator())
                .putPOJO("hosts", hosts(subsystem).iterator());
    }

    Stream<ObjectNode> namespaces(SubsystemConfig subsystem) {
        return subsystem.namespaces().values().stream().map(namespace -> namespace(subsystem.nqn(), namespace));
    }

    ObjectNode namespace(String nqn, NamespaceConfig namespace) {
        return withStatus(namespace.spec(), status.of(nqn, namespace));
    }

    Stream<ObjectNode> hosts(SubsystemConfig subsystem) {
        return subsystem.hosts().values().stream().map(host -> host(subsystem.nqn(), host));
    }

    ObjectNode host(String nqn, HostConfig host) {
        return withStatus(host.spec(), status.of(nqn, host));
    }

    private static ObjectNode withStatus(Object spec, Object status) {
        return Documents.tree(spec).putPOJO("status", status);
    }
}
