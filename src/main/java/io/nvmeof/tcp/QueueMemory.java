package io.nvmeof.tcp;

import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.IoVectors;

/**
 * One queue's own mapping, of which only the pages that it uses take room. A capsule's data begins on a page, so direct
 * I/O takes a small write straight from there.
 */
final class QueueMemory {
    /** A request is free before the host can see its response, so a sound host needs no more than a queue has entries. */
    static final int MAX_REQUESTS = TargetLimits.MAX_QUEUE_ENTRIES + 1;

    private static final int MAX_PIECES = MAX_REQUESTS * PduWriter.PIECES_PER_REQUEST;
    private static final long ADMIN_DATA = (long) MAX_REQUESTS * TargetLimits.IN_CAPSULE_BYTES;
    private static final long READER = ADMIN_DATA + Pdu.MAX_CAPSULE_DATA_BYTES;
    private static final long HEADERS = READER + PduReader.MEMORY_BYTES;
    private static final long VECTORS = HEADERS + (long) MAX_REQUESTS * PduWriter.REQUEST_BYTES;

    static final long BYTES = Memory.roundUpToPage(VECTORS + IoVectors.bytesFor(MAX_PIECES));

    private final long address;

    QueueMemory() throws NativeException {
        address = Libc.mapAnonymous(BYTES);
    }

    long capsuleData(int request) {
        return address + (long) request * TargetLimits.IN_CAPSULE_BYTES;
    }

    /** Admin and fabrics commands are done with their capsule's data once they have begun, so one place serves all. */
    long adminData() {
        return address + ADMIN_DATA;
    }

    long headers(int request) {
        return address + HEADERS + (long) request * PduWriter.REQUEST_BYTES;
    }

    long reader() {
        return address + READER;
    }

    IoVectors newVectors() {
        return new IoVectors(address + VECTORS, MAX_PIECES);
    }

    void unmap() {
        Libc.unmap(address, BYTES);
    }
}
