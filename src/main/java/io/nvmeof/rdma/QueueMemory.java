package io.nvmeof.rdma;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.WorkRequests;
import io.nvmeof.target.TargetLimits;

/**
 * One queue's own mapping: a page for each receive's in-capsule data, then the commands, the responses and the work
 * requests. The pages are aligned, so direct I/O takes a small write straight from its capsule.
 */
final class QueueMemory {
    private final long address;
    private final long bytes;
    private final long commands;
    private final long responses;
    private final long receives;
    private final long sends;

    QueueMemory(QueueShape shape) throws NativeException {
        long commandsOffset = (long) shape.entries() * TargetLimits.IN_CAPSULE_BYTES;
        long responsesOffset = commandsOffset + (long) shape.entries() * Command.BYTES;
        long receivesOffset = responsesOffset + (long) shape.requests() * Completion.BYTES;
        long sendsOffset = receivesOffset + (long) shape.entries() * WorkRequests.RECEIVE_BYTES;
        bytes = Memory.roundUpToPage(sendsOffset + (long) shape.sendDepth() * WorkRequests.SEND_BYTES);
        address = Libc.mapAnonymous(bytes);
        commands = address + commandsOffset;
        responses = address + responsesOffset;
        receives = address + receivesOffset;
        sends = address + sendsOffset;
    }

    long address() {
        return address;
    }

    /** The work requests come last and are left out, as only the provider's library reads them. */
    long registeredBytes() {
        return receives - address;
    }

    long capsuleData(int receive) {
        return address + (long) receive * TargetLimits.IN_CAPSULE_BYTES;
    }

    long command(int receive) {
        return commands + (long) receive * Command.BYTES;
    }

    long receiveWork(int receive) {
        return receives + (long) receive * WorkRequests.RECEIVE_BYTES;
    }

    long response(int request) {
        return responses + (long) request * Completion.BYTES;
    }

    long dataWork(int request) {
        return sends + 2L * request * WorkRequests.SEND_BYTES;
    }

    long responseWork(int request) {
        return dataWork(request) + WorkRequests.SEND_BYTES;
    }

    void unmap() {
        Libc.unmap(address, bytes);
    }
}
