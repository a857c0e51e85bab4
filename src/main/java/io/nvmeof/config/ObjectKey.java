package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.quote;

import org.jspecify.annotations.Nullable;

/**
 * Names any object of a configuration.
 *
 * @param subsystem the NQN of a subsystem, or of the one that holds a namespace or a host; otherwise empty
 * @param name empty for a subsystem
 */
public record ObjectKey(Kind kind, String subsystem, String name) {
    public enum Kind {
        LISTENER(Limits.LISTENERS),
        REFERRAL(Limits.REFERRALS),
        SUBSYSTEM(Limits.SUBSYSTEMS),
        NAMESPACE(Limits.NAMESPACES),
        HOST(Limits.HOSTS);

        public final int limit;

        Kind(int limit) {
            this.limit = limit;
        }
    }

    public static ObjectKey ofListener(String name) {
        return new ObjectKey(Kind.LISTENER, "", name);
    }

    public static ObjectKey ofReferral(String name) {
        return new ObjectKey(Kind.REFERRAL, "", name);
    }

    public static ObjectKey ofSubsystem(String nqn) {
        return new ObjectKey(Kind.SUBSYSTEM, nqn, "");
    }

    public static ObjectKey ofNamespace(NamespaceKey key) {
        return new ObjectKey(Kind.NAMESPACE, key.nqn(), Integer.toString(key.nsid()));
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
            case NAMESPACE -> config.namespace(new NamespaceKey(subsystem, Integer.parseInt(name)));
            case HOST -> config.host(subsystem, name);
        };
    }

    @Override
    public String toString() {
        return switch (kind) {
            case LISTENER, REFERRAL -> Fields.label(kind) + " " + quote(name);
            case SUBSYSTEM -> "subsystem " + quote(subsystem);
            case NAMESPACE -> new NamespaceKey(subsystem, Integer.parseInt(name)).toString();
            case HOST -> "host " + quote(name) + " of subsystem " + quote(subsystem);
        };
    }
}
