package io.nvmeof.rig;

import io.nvmeof.core.namespace.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test with a live rig that serves one namespace to any host. */
public abstract class LiveRigTest {
    protected final LiveRig rig = new LiveRig();
    protected final HeldStore store = rig.newStore();
    protected final Namespace namespace = rig.namespace(1, store);

    @BeforeEach
    void serveTheNamespace() {
        rig.serve(namespace);
    }

    @AfterEach
    void leaveNothingBehind() {
        rig.close();
    }
}
