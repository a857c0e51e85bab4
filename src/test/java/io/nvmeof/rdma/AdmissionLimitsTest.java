package io.nvmeof.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigWire;
import io.nvmeof.transport.QueueLimits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AdmissionLimitsTest {
    private final Rig rig = new Rig(false, new QueueLimits(8, 3));

    @AfterEach
    void leaveNothingBehind() {
        rig.close();
    }

    private void assertRefused(ByteBuffer privateData, String from, RdmaRejectStatus status, String reason) {
        assertThatThrownBy(() -> rig.request(privateData, from))
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        QueueRefusedException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(status));
    }

    @Test
    void malformedPrivateDataIsRejectedWithItsStatus() {
        String from = "192.0.2.2";
        assertRefused(ByteBuffer.allocate(0), from, RdmaRejectStatus.INVALID_PRIVATE_DATA_LENGTH, "0 bytes");
        assertRefused(
                HostQueue.privateData(0, 32).put(0, (byte) 1), from, RdmaRejectStatus.INVALID_RECORD_FORMAT, "format");
        assertRefused(HostQueue.privateData(129, 32), from, RdmaRejectStatus.INVALID_QUEUE_ID, "128");
        assertRefused(HostQueue.privateData(1, 129), from, RdmaRejectStatus.INVALID_HOST_SEND_QUEUE_SIZE, "129");
        assertRefused(HostQueue.privateData(1, 1), from, RdmaRejectStatus.INVALID_HOST_SEND_QUEUE_SIZE, "not 1");
        assertRefused(
                HostQueue.privateData(1, 32).put(4, (byte) 0),
                from,
                RdmaRejectStatus.INVALID_HOST_RECEIVE_QUEUE_SIZE,
                "empty");
    }

    @Test
    void eachLimitRefusesQuicklyAndRecovers() throws Exception {
        rig.serve();
        ByteBuffer admin = HostQueue.privateData(0, 32);
        for (int i = 0; i < 3; i++) {
            rig.connect();
        }
        assertRefused(admin, "192.0.2.2", RdmaRejectStatus.NO_RESOURCES, "3 queues from one address");

        var silent = new ArrayList<RigWire>();
        for (int i = 0; i < 4; i++) {
            silent.add(rig.request(admin, "192.0.2.1" + i));
        }
        assertRefused(admin, "192.0.2.3", RdmaRejectStatus.NO_RESOURCES, "4 queues that have not sent Connect");

        new HostQueue(silent.getFirst()).ok(Cmd.connect(Rig.HOST, Rig.NQN, ConnectData.ANY_CONTROLLER, 0, 32));
        rig.request(admin, "192.0.2.3");
        assertRefused(admin, "192.0.2.4", RdmaRejectStatus.NO_RESOURCES, "8 queues is reached");

        rig.pass(TargetLimits.CONNECT_DEADLINE.plusSeconds(1));
        assertThat(silent.getLast().closeReason()).contains("no Connect command");
        assertThat(rig.queues.connected(TransportType.RDMA)).isEqualTo(4);
    }

    @Test
    void oneAddressCannotTakeEveryHalfOpenPlace() throws Exception {
        try (var large = new Rig(false, new QueueLimits(1024, 768))) {
            large.serve();
            for (int i = 0; i < 256; i++) {
                large.request(HostQueue.privateData(1, 2), "192.0.2.9");
            }

            assertThatThrownBy(() -> large.request(HostQueue.privateData(1, 2), "192.0.2.9"))
                    .hasMessageContaining("256 queues from one address that have not sent Connect");
            large.connect().io();
        }
    }

    @Test
    void iwarpQueuesHaveALowerLimitForTheirOwnBuffers() {
        try (var iwarp = new Rig(true, new QueueLimits(80, 80))) {
            for (int i = 0; i < 19; i++) {
                iwarp.queue(1);
            }
            HostQueue last = iwarp.queue(1);

            assertThatThrownBy(() -> iwarp.request(HostQueue.privateData(1, 32), "192.0.2.3"))
                    .hasMessageContaining("20 queues on iWARP devices");
            last.close();
            iwarp.queue(1);
        }
    }

    @Test
    void oneAddressCannotTakeEveryIwarpQueue() throws Exception {
        try (var iwarp = new Rig(true, new QueueLimits(80, 60))) {
            for (int i = 0; i < 14; i++) {
                iwarp.queue(1);
            }
            HostQueue last = iwarp.queue(1);

            assertThatThrownBy(() -> iwarp.queue(1)).hasMessageContaining("15 queues from one address on iWARP");
            iwarp.request(HostQueue.privateData(1, 32), "192.0.2.3");
            last.close();
            iwarp.queue(1);
        }
    }

    @Test
    void aQueueCountsForAsLongAsAHungDiskKeepsItsMemory() {
        GatedStore disk = rig.newStore();
        rig.serve(rig.namespace(1, disk));
        HostController controller = rig.connect();
        disk.hang(true);
        for (int i = 0; i < 2; i++) {
            try (HostQueue io = controller.addIoQueue()) {
                io.submit(Cmd.flush(1));
                rig.settle();
            }
        }

        assertRefused(
                HostQueue.privateData(3, 32), "192.0.2.2", RdmaRejectStatus.NO_RESOURCES, "3 queues from one address");
        disk.release();
        controller.addIoQueue().ok(Cmd.flush(1));
    }
}
