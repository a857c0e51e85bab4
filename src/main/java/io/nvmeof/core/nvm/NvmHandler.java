package io.nvmeof.core.nvm;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.Handler;
import io.nvmeof.core.Request;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.ShownNamespaces;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Status;

/** A command that works on a namespace. What they share is here: finding it, and the checks. */
abstract class NvmHandler implements Handler {
    private final IoKind kind;
    private final Effect effect;

    NvmHandler(IoKind kind, Effect effect) {
        this.kind = kind;
        this.effect = effect;
    }

    @Override
    public final Effect effect() {
        return effect;
    }

    @Override
    public final int prepare(Request request) {
        ShownNamespaces shown = request.shown();
        Namespaces.Member member = shown.namespaces().member(request.command().namespaceId());
        int verdict = shown.verdict(member);
        if (verdict != Status.SUCCESS) {
            return verdict;
        }
        Namespace namespace = requireNonNull(member).namespace();
        NamespaceAccess access = request.access();
        access.bind(namespace, kind, effect);
        if (namespace.store() == null) {
            return Status.NAMESPACE_NOT_READY;
        }
        if (effect.changesBlocks() && namespace.isWriteProtected()) {
            return Status.NAMESPACE_WRITE_PROTECTED;
        }
        return check(request, access);
    }

    /** Says which blocks and what data the command has. Returns a status. */
    abstract int check(Request request, NamespaceAccess access);
}
