package io.nvmeof.rdma.connect;

import io.nvmeof.nvme.Struct;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What a host states in its connect request.
 *
 * @param sendQueueEntries how many commands the host may have outstanding
 */
public record RdmaPrivateData(int recordFormat, int queueId, int receiveQueueEntries, int sendQueueEntries) {
    /** The least that arrives: RoCE pads it. */
    public static final int BYTES = 32;

    public static RdmaPrivateData parse(Struct data) {
        return new RdmaPrivateData(data.u16(0), data.u16(2), data.u16(4), data.u16(6) + 1);
    }

    public static ByteBuffer acceptance(int receiveQueueEntries) {
        return ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN).putShort(2, (short) receiveQueueEntries);
    }
}
