package io.nvmeof.badhost;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.Wire;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.Rig;
import io.nvmeof.transport.QueueLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "iWARP: {0}")
@ValueSource(booleans = {false, true})
class BadHostTest extends RdmaBadHostCases {
    private static final byte[] GOOD_DATA = Rig.filled(32 << 10, 0x60);

    private final Rig rig;
    private final HostQueue good;
    private final List<Wire> wires = new ArrayList<>();

    BadHostTest(boolean iwarp) {
        rig = new Rig(iwarp, QueueLimits.DEFAULT);
        rig.apply(
                Rig.subsystem(NQN, Set.of(), null, rig.namespace(1, rig.newStore())),
                Rig.subsystem(OTHER_NQN, Set.of(), null, rig.namespace(2, rig.newStore())));
        good = rig.connect(Rig.HOST, OTHER_NQN).io();
        good.ok(Cmd.write(2, 0, GOOD_DATA));
    }

    @Override
    Wire dial(int queueId, int entries) {
        wires.add(rig.dial(queueId, entries));
        return wires.getLast();
    }

    @Override
    void disconnectAll() {
        wires.forEach(Wire::close);
    }

    @AfterEach
    void theGoodHostIsUnharmedAndNothingLeaks() {
        try (rig) {
            disconnectAll();
            assertThat(rig.queues.connected(TransportType.RDMA)).isEqualTo(2);
            assertThat(rig.usedBufferBytes()).isZero();
            assertThat(good.ok(Cmd.read(2, 0, GOOD_DATA.length)).bytes()).isEqualTo(GOOD_DATA);
        }
    }
}
