package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SnapshotSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.spec.TokenSpec;
import io.nvmeof.config.spec.VolumeSpec;
import org.jspecify.annotations.Nullable;

/**
 * Names any object of a configuration.
 *
 * @param subsystem the NQN of a subsystem, or of the one that holds a namespace or a host; a snapshot's volume;
 *     otherwise empty
 * @param name empty for a subsystem
 */
public record ObjectKey(Kind kind, String subsystem, String name) {
    public enum Kind {
        LISTENER(Limits.LISTENERS, ListenerSpec.class, Limits.OBJECT_BODY_BYTES),
        REFERRAL(Limits.REFERRALS, ReferralSpec.class, Limits.OBJECT_BODY_BYTES),
        SUBSYSTEM(Limits.SUBSYSTEMS, SubsystemSpec.class, Limits.SUBSYSTEM_BODY_BYTES),
        NAMESPACE(Limits.NAMESPACES, NamespaceSpec.class, Limits.NAMESPACE_BODY_BYTES),
        HOST(Limits.HOSTS, HostSpec.class, Limits.OBJECT_BODY_BYTES),
        POOL(Limits.POOLS, PoolSpec.class, Limits.OBJECT_BODY_BYTES),
        VOLUME(Limits.VOLUMES, VolumeSpec.class, Limits.SUBSYSTEM_BODY_BYTES),
        SNAPSHOT(Limits.SNAPSHOTS, SnapshotSpec.class, Limits.OBJECT_BODY_BYTES),
        HOST_PROFILE(Limits.HOST_PROFILES, HostProfileSpec.class, Limits.OBJECT_BODY_BYTES),
        TOKEN(Limits.TOKENS, TokenSpec.class, Limits.OBJECT_BODY_BYTES);

        public final int limit;
        public final Class<? extends Record> specType;
        public final int maxBodyBytes;

        Kind(int limit, Class<? extends Record> specType, int maxBodyBytes) {
            this.limit = limit;
            this.specType = specType;
            this.maxBodyBytes = maxBodyBytes;
        }
    }

    public static ObjectKey ofListener(String name) {
        return new ObjectKey(Kind.LISTENER, "", name);
    }

    public static ObjectKey ofReferral(String name) {
        return new ObjectKey(Kind.REFERRAL, "", name);
    }

    public static ObjectKey ofPool(String name) {
        return new ObjectKey(Kind.POOL, "", name);
    }

    public static ObjectKey ofHostProfile(String hostNqn) {
        return new ObjectKey(Kind.HOST_PROFILE, "", hostNqn);
    }

    public static ObjectKey ofToken(String name) {
        return new ObjectKey(Kind.TOKEN, "", name);
    }

    public static ObjectKey ofSubsystem(String nqn) {
        return new ObjectKey(Kind.SUBSYSTEM, nqn, "");
    }

    public static ObjectKey ofNamespace(String nqn, int nsid) {
        return new ObjectKey(Kind.NAMESPACE, nqn, Integer.toString(nsid));
    }

    public static ObjectKey ofHost(String nqn, String hostNqn) {
        return new ObjectKey(Kind.HOST, nqn, hostNqn);
    }

    @Nullable
    public Owned<?> findIn(Configuration config) {
        return switch (kind) {
            case LISTENER -> config.listeners().get(name);
            case REFERRAL -> config.referrals().get(name);
            case SUBSYSTEM -> config.subsystems().get(subsystem);
            case NAMESPACE -> config.namespace(namespace());
            case HOST -> config.host(subsystem, name);
            case HOST_PROFILE -> config.policies().hosts().get(name);
            case TOKEN -> config.policies().tokens().get(name);
            case POOL -> config.pools().byName().get(name);
            case VOLUME -> config.pools().volumes().get(name);
            case SNAPSHOT ->
                config.pools().has(image())
                        ? config.pools().volume(subsystem).snapshots().get(name)
                        : null;
        };
    }

    public ImageKey image() {
        return kind == Kind.SNAPSHOT ? new ImageKey(subsystem, name) : new ImageKey(name, null);
    }

    public NamespaceKey namespace() {
        return new NamespaceKey(subsystem, Integer.parseInt(name));
    }

    @Override
    public String toString() {
        return switch (kind) {
            case VOLUME, SNAPSHOT -> image().toString();
            case HOST_PROFILE -> "host " + quote(name);
            case LISTENER, REFERRAL, POOL, TOKEN -> Fields.label(kind) + " " + quote(name);
            case SUBSYSTEM -> "subsystem " + quote(subsystem);
            case NAMESPACE -> namespace().toString();
            case HOST -> "host " + quote(name) + " of subsystem " + quote(subsystem);
        };
    }
}
