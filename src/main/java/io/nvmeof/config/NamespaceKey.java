package io.nvmeof.config;

import io.nvmeof.config.field.ConfigException;

/** Names a namespace among all those of the target. */
public record NamespaceKey(String nqn, int nsid) {
    public ObjectKey asObject() {
        return ObjectKey.ofNamespace(nqn, nsid);
    }

    @Override
    public String toString() {
        return "namespace " + nsid + " of subsystem " + ConfigException.quote(nqn);
    }
}
