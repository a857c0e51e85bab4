package io.nvmeof.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.rig.AdapterProfile;
import io.nvmeof.rig.Rig;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.Verbs;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceLimitsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aCapsulesDataHasAPageToItselfAsDirectIoNeeds(int elements) throws NativeException {
        var memory = new QueueMemory(new QueueShape(1, TargetLimits.MAX_QUEUE_ENTRIES, elements, 1));
        memory.unmap();

        for (int i = 0; i < TargetLimits.MAX_QUEUE_ENTRIES; i++) {
            long data = memory.capsuleData(i);
            assertThat(data % 4096).isZero();
            for (int other = 0; other < TargetLimits.MAX_QUEUE_ENTRIES; other++) {
                long command = memory.command(other);
                assertThat(command + Command.BYTES <= data || command >= data + 4096)
                        .isTrue();
            }
            assertThat(data + 4096).isLessThanOrEqualTo(memory.response(0));
        }
    }

    @ParameterizedTest
    @CsvSource({"256, 4096", "4096, 256"})
    void aQueueTooLargeForTheAdapterIsRefusedWithTheCause(int maxWorkRequests, int maxCompletions)
            throws QueueRefusedException {
        var device = new Verbs.DeviceLimits(false, 0, false, maxWorkRequests, 2, maxCompletions, 16);

        assertThat(QueueShape.negotiate(request(64), device).entries()).isEqualTo(64);
        assertThatThrownBy(() -> QueueShape.negotiate(request(128), device))
                .hasMessageContaining("the adapter's queues are too small for 128 commands");
    }

    @Test
    void aCompletionQueueThatCannotWakeItsReactorIsAFault() throws NativeException {
        try (var rig = new Rig(AdapterProfile.MLX5)) {
            List<String> faults = new ArrayList<>();
            var poller = new CompletionPoller(
                    rig.transport, rig.reactors.all().getFirst(), 1, rig.verbs.queryDevice(1), faults::add);
            poller.addCompletionQueue();
            rig.verbs.failArming(-Errno.EIO);

            poller.prepareToSleep();
            poller.prepareToSleep();
            poller.destroy();

            assertThat(faults).containsExactly("it refused to announce completions: " + Errno.describe(Errno.EIO));
        }
    }

    private static QueueRequest request(int entries) {
        return new QueueRequest(1, Rig.LISTENER, Rig.ADDRESS, Rig.ADDRESS, HostQueue.privateData(1, entries), 16);
    }
}
