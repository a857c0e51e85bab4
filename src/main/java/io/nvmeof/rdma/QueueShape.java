package io.nvmeof.rdma;

import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.rdma.connect.RdmaPrivateData;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.rdma.Verbs;

/**
 * The sizes that a host and the device agree on for one queue.
 *
 * @param entries how many commands the host may have outstanding, each with a receive of its own
 * @param receiveElements the SGEs of a receive: one each for the command and its data, if the device allows two
 */
record QueueShape(int queueId, int entries, int receiveElements, int outstandingReads) {
    private static final int WORK_REQUESTS_PER_COMMAND = 2;

    /** Of the largest queue. */
    static final int MOST_COMPLETIONS = new QueueShape(1, TargetLimits.MAX_QUEUE_ENTRIES, 1, 1).completions();

    static QueueShape negotiate(QueueRequest request, Verbs.DeviceLimits device) throws QueueRefusedException {
        Struct data = new Struct(request.privateData());
        require(
                data.size() >= RdmaPrivateData.BYTES,
                RdmaRejectStatus.INVALID_PRIVATE_DATA_LENGTH,
                "the request has " + data.size() + " bytes of private data, so it is not from an NVMe host");
        RdmaPrivateData host = RdmaPrivateData.parse(data);
        require(host.recordFormat() == 0, RdmaRejectStatus.INVALID_RECORD_FORMAT, "the request has an unknown format");
        require(
                host.queueId() <= TargetLimits.MAX_IO_QUEUES,
                RdmaRejectStatus.INVALID_QUEUE_ID,
                "a controller has at most " + TargetLimits.MAX_IO_QUEUES + " I/O queues");
        var shape = new QueueShape(
                host.queueId(),
                host.sendQueueEntries(),
                Math.min(2, device.maxElements()),
                Math.min(request.initiatorDepth(), device.maxOutstandingReads()));
        require(
                shape.entries >= 2 && shape.entries <= TargetLimits.MAX_QUEUE_ENTRIES,
                RdmaRejectStatus.INVALID_HOST_SEND_QUEUE_SIZE,
                "the host's send queue must hold 2 to " + TargetLimits.MAX_QUEUE_ENTRIES + " commands, not "
                        + shape.entries);
        require(
                shape.sendDepth() <= device.maxWorkRequests() && shape.completions() <= device.maxCompletions(),
                RdmaRejectStatus.INVALID_HOST_SEND_QUEUE_SIZE,
                "the adapter's queues are too small for " + shape.entries + " commands; connect with a smaller size");
        require(
                host.receiveQueueEntries() > 0,
                RdmaRejectStatus.INVALID_HOST_RECEIVE_QUEUE_SIZE,
                "the host's receive queue is empty");
        require(shape.outstandingReads > 0, RdmaRejectStatus.INVALID_IRD, "the host allows no RDMA READ");
        return shape;
    }

    private static void require(boolean condition, RdmaRejectStatus status, String reason)
            throws QueueRefusedException {
        if (!condition) {
            throw new QueueRefusedException(status, reason);
        }
    }

    /** More than the entries, because a host's next command can come before our response to its last has completed. */
    int requests() {
        return entries + entries / 4 + 1;
    }

    int sendDepth() {
        return requests() * WORK_REQUESTS_PER_COMMAND;
    }

    /** A disconnect flushes all work, signalled or not, and a completion queue that overflows is lost to every queue. */
    int completions() {
        return entries + sendDepth();
    }
}
