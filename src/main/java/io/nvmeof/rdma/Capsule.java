package io.nvmeof.rdma;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.sys.rdma.WorkRequests;

/** One receive. It stays with its command until the response goes, as storage may be writing from its data. */
final class Capsule {
    private final long work;
    private final long command;
    private final long data;

    private int dataBytes;
    private long receivedNanos;

    Capsule(QueueResources resources, long queueTag, int index) {
        work = resources.memory().receiveWork(index);
        command = resources.memory().command(index);
        data = resources.memory().capsuleData(index);
        int key = resources.memoryKey();
        WorkRequests.initReceive(work, WorkId.of(queueTag, WorkId.RECEIVE, index));
        if (resources.memory().hasContiguousCapsules()) {
            WorkRequests.addReceiveElement(work, command, Command.BYTES + TargetLimits.IN_CAPSULE_BYTES, key);
        } else {
            WorkRequests.addReceiveElement(work, command, Command.BYTES, key);
            WorkRequests.addReceiveElement(work, data, TargetLimits.IN_CAPSULE_BYTES, key);
        }
    }

    void received(int bytes, long nanos) {
        dataBytes = bytes - Command.BYTES;
        receivedNanos = nanos;
    }

    long command() {
        return command;
    }

    long work() {
        return work;
    }

    long data() {
        return data;
    }

    int dataBytes() {
        return dataBytes;
    }

    long receivedNanos() {
        return receivedNanos;
    }
}
