package io.nvmeof.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.rig.RigTest;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.storage.StoreTraits;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a bug of ours in a command costs. */
class InternalErrorTest extends RigTest {
    private boolean buggy;
    private HostQueue bystander;

    /** Throws after it has taken a request, which is the worst moment. */
    private final class BuggyStore implements BlockStore {
        private void strike() {
            if (buggy) {
                throw new IllegalStateException("a simulated bug");
            }
        }

        @Override
        public StoreTraits traits() {
            strike();
            return store.traits();
        }

        @Override
        public void submit(StorageRequest request) {
            store.submit(request);
            strike();
        }

        @Override
        public long sizeBytes() {
            return store.sizeBytes();
        }

        @Override
        public void grow(long bytes) {}

        @Override
        public void close() {}
    }

    @BeforeEach
    void serveABuggyNamespace() {
        rig.serve(rig.namespace(1, rig.newStore()), rig.namespace(2, new BuggyStore()));
        bystander = rig.connect().io();
        buggy = true;
    }

    @AfterEach
    void itIsReportedAndOthersAreServed() {
        bystander.ok(Cmd.read(1, 0, 4096));
        assertThat(rig.reasons(EventType.INTERNAL_ERROR))
                .singleElement()
                .asString()
                .contains("a simulated bug");
        rig.events.clear();
    }

    private List<String> livenessFailures() {
        return rig.reactors.all().stream()
                .flatMap(reactor -> reactor.failure().stream())
                .toList();
    }

    @Test
    void anAdminCommandCostsItsConnectionAndLeaksNothing() {
        HostQueue admin = rig.connect().admin();

        admin.submit(Cmd.identify(Opcodes.Identify.NAMESPACE, 2));

        assertThat(admin.wire().isConnected()).isFalse();
        assertThat(rig.usedBufferBytes()).isZero();
        assertThat(livenessFailures()).isEmpty();
    }

    @Test
    void aCommandThatAStoreMayHaveKeepsItsBufferAndFailsLiveness() {
        HostController controller = rig.connect();
        store.hang(true);

        controller.io().submit(Cmd.read(2, 0, 4096));

        assertThat(controller.io().wire().isConnected()).isFalse();
        assertThat(rig.usedBufferBytes()).isEqualTo(4096);
        assertThat(livenessFailures()).hasSize(1);
    }
}
