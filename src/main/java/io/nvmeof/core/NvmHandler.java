package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.nvme.Status;

/** A command that works on a namespace. What they share is here: finding it, the checks, and the way into its store. */
abstract class NvmHandler implements Handler {
    private final IoKind kind;
    private final Effect effect;

    NvmHandler(IoKind kind, Effect effect) {
        this.kind = kind;
        this.effect = effect;
    }

    final IoKind kind() {
        return kind;
    }

    final Effect effect() {
        return effect;
    }

    @Override
    public final int prepare(Request request) {
        Exposure exposure = request.controller().exposure();
        Namespaces.Member member =
                exposure.namespaces().member(request.command().namespaceId());
        int verdict = exposure.verdict(member);
        if (verdict != Status.SUCCESS) {
            return verdict;
        }
        Namespace namespace = requireNonNull(member).namespace();
        NamespaceAccess access = request.access();
        access.bind(namespace.lane(request.queue().reactor()), this, exposure);
        if (namespace.store() == null) {
            return access.unavailable();
        }
        if (effect.changesBlocks() && namespace.isWriteProtected()) {
            return Status.NAMESPACE_WRITE_PROTECTED;
        }
        return check(request, access);
    }

    /** Says which blocks and what data the command has. Returns a status. */
    abstract int check(Request request, NamespaceAccess access);

    @Override
    public void execute(Request request) {
        request.access().enter();
    }

    /** The namespace has let the command in: submit to its store. */
    abstract void start(Request request);

    /** The store has succeeded. */
    void onStored(Request request) {
        request.complete(Status.SUCCESS);
    }
}
