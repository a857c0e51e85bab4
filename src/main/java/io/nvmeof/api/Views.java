package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.Owned;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SnapshotConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.TokenConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.Documents;
import io.nvmeof.control.Statuses;
import java.time.Instant;
import java.util.Iterator;
import java.util.Map;

/**
 * Objects as a GET shows them: the fields that a PUT takes, and a status. A view can be written once, since its members
 * are made only then, one at a time.
 */
record Views(Statuses.Snapshot status, ImageViews images) {
    /** @param nqn that of the subsystem which holds a namespace or a host, or a snapshot's volume */
    ObjectNode of(String nqn, Owned<?> object) {
        return switch (object) {
            case ListenerConfig listener -> withStatus(listener.spec(), status.of(listener));
            case ReferralConfig referral -> withStatus(referral.spec(), new Statuses.OfReferral(referral.file()));
            case NamespaceConfig namespace -> withStatus(namespace.spec(), status.of(nqn, namespace));
            case PoolConfig pool -> images.of(pool);
            case VolumeConfig volume -> of(volume.key());
            case SnapshotConfig snapshot -> of(new ImageKey(nqn, snapshot.name()));
            case HostProfile host -> withStatus(host.spec(), status.of(host));
            case TokenConfig token ->
                withStatus(
                        token.spec(),
                        new Statuses.OfToken(Instant.ofEpochSecond(token.createdEpochSecond())
                                .toString()));
            case HostConfig host -> withStatus(host.spec(), status.of(nqn, host));
            case SubsystemConfig subsystem ->
                withStatus(subsystem.ownSpec(), status.of(subsystem))
                        .putPOJO("namespaces", all(subsystem.nqn(), subsystem.namespaces()))
                        .putPOJO("hosts", all(subsystem.nqn(), subsystem.hosts()));
        };
    }

    private ObjectNode of(ImageKey key) {
        return images.of(key).orElseThrow(() -> ConfigException.notFound(key.toString()));
    }

    Iterator<ObjectNode> all(String nqn, Map<?, ? extends Owned<?>> objects) {
        return objects.values().stream().map(object -> of(nqn, object)).iterator();
    }

    private static ObjectNode withStatus(Object spec, Object status) {
        return Documents.tree(spec).putPOJO("status", status);
    }
}
