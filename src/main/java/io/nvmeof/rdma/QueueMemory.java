package io.nvmeof.rdma;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.WorkRequests;

/**
 * One queue's own mapping: the capsules, the responses and the work requests. A capsule's data has a page to itself, so
 * direct I/O takes a small write straight from there. Its command lies with the other commands if a receive can have two
 * SGEs, and otherwise at the end of a spare page before the data.
 */
final class QueueMemory {
    private static final long PAGE_BYTES = TargetLimits.IN_CAPSULE_BYTES;

    private final long address;
    private final long bytes;
    private final boolean contiguousCapsules;
    private final long commands;
    private final long responses;
    private final long receives;
    private final long sends;
    private final long refusedWork;

    QueueMemory(QueueShape shape) throws NativeException {
        contiguousCapsules = shape.receiveElements() == 1;
        long commandsOffset = shape.entries() * PAGE_BYTES * (contiguousCapsules ? 2 : 1);
        long responsesOffset = commandsOffset + (contiguousCapsules ? 0 : (long) shape.entries() * Command.BYTES);
        long receivesOffset = responsesOffset + (long) shape.requests() * Completion.BYTES;
        long sendsOffset = receivesOffset + (long) shape.entries() * WorkRequests.RECEIVE_BYTES;
        long refusedOffset = sendsOffset + (long) shape.sendDepth() * WorkRequests.SEND_BYTES;
        bytes = Memory.roundUpToPage(refusedOffset + Long.BYTES);
        address = Libc.mapAnonymous(bytes);
        commands = address + commandsOffset;
        responses = address + responsesOffset;
        receives = address + receivesOffset;
        sends = address + sendsOffset;
        refusedWork = address + refusedOffset;
    }

    long address() {
        return address;
    }

    /** The work requests come last and are left out, as only the provider's library reads them. */
    long registeredBytes() {
        return receives - address;
    }

    /** Whether a command and its data lie in one piece. */
    boolean hasContiguousCapsules() {
        return contiguousCapsules;
    }

    long capsuleData(int receive) {
        return address + (contiguousCapsules ? 2L * receive + 1 : receive) * PAGE_BYTES;
    }

    long command(int receive) {
        return contiguousCapsules ? capsuleData(receive) - Command.BYTES : commands + (long) receive * Command.BYTES;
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

    /** Where the provider names the work request that it refused. */
    long refusedWork() {
        return refusedWork;
    }

    void unmap() {
        Libc.unmap(address, bytes);
    }
}
