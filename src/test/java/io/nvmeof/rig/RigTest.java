package io.nvmeof.rig;

import io.nvmeof.core.namespace.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test with a rig that serves one namespace to any host. */
public abstract class RigTest {
    protected final Rig rig = new Rig();
    protected final GatedStore store = rig.newStore();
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
