package io.nvmeof.badhost;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.PduSocket;
import io.nvmeof.host.Wire;
import io.nvmeof.nvme.Command;
import io.nvmeof.rig.LiveRig;
import io.nvmeof.rig.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "digests: {0}")
@ValueSource(booleans = {false, true})
class TcpBadHostTest extends BadHostCases {
    private static final byte[] GOOD_DATA = Rig.filled(32 << 10, 0x60);

    private final LiveRig rig = new LiveRig();
    private final PduSocket.Terms terms;
    private final HostQueue good;
    private final List<Wire> wires = new ArrayList<>();

    TcpBadHostTest(boolean digests) {
        terms = digests ? PduSocket.Terms.DIGESTS : PduSocket.Terms.PLAIN;
        rig.apply(
                Rig.subsystem(NQN, Set.of(), null, rig.namespace(1, rig.newStore())),
                Rig.subsystem(OTHER_NQN, Set.of(), null, rig.namespace(2, rig.newStore())));
        good = new HostController((_, _) -> rig.dial(terms), Rig.HOST, OTHER_NQN).io();
        good.ok(Cmd.write(2, 0, GOOD_DATA));
    }

    @Override
    Wire dial(int queueId, int entries) {
        wires.add(rig.dial(terms));
        return wires.getLast();
    }

    @Override
    Set<Integer> sglTypesOfHostMemory() {
        return Set.of(Command.SGL_KEYED, Command.SGL_IN_STREAM);
    }

    @Override
    void disconnectAll() {
        wires.forEach(Wire::close);
        LiveRig.await(
                "only the good host's queues are left", () -> rig.queueCount() == 2 && rig.usedBufferBytes() == 0);
    }

    @AfterEach
    void theGoodHostIsUnharmedAndNothingLeaks() {
        try (rig) {
            disconnectAll();
            assertThat(good.ok(Cmd.read(2, 0, GOOD_DATA.length)).bytes()).isEqualTo(GOOD_DATA);
        }
    }
}
