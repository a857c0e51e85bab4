package io.nvmeof.target;

import io.nvmeof.nvme.Status;

/** A command that works on a namespace. What they share is here: finding it, the checks, and the way into its store. */
abstract class NvmHandler implements Handler {
    private final IoKind kind;
    private final boolean changesBlocks;

    NvmHandler(IoKind kind, boolean changesBlocks) {
        this.kind = kind;
        this.changesBlocks = changesBlocks;
    }

    final IoKind kind() {
        return kind;
    }

    final boolean changesBlocks() {
        return changesBlocks;
    }

    @Override
    public final int prepare(Request request) {
        Namespace namespace = request.controller()
                .subsystem()
                .namespaces()
                .find(request.command().namespaceId());
        if (namespace == null) {
            return Status.INVALID_NAMESPACE;
        }
        NamespaceAccess access = request.access();
        access.bind(namespace.lane(request.queue().reactor()), this);
        if (namespace.store() == null) {
            return access.unavailable();
        }
        if (changesBlocks && namespace.spec().readOnly()) {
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
