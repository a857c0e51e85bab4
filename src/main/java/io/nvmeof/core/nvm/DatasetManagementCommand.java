package io.nvmeof.core.nvm;

import io.nvmeof.core.Request;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Status;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.sys.Memory;

/** Dataset Management: discards its ranges one after another. Its other attributes are hints that we do not use. */
final class DatasetManagementCommand extends NvmHandler {
    private static final int RANGE_BYTES = 16;

    DatasetManagementCommand() {
        super(IoKind.OTHER, Effect.WRITES);
    }

    private static int ranges(Request request) {
        return request.command().bits(10, 0, 8) + 1;
    }

    private static long firstBlock(Request request, int range) {
        return Memory.getLong(request.dataAddress() + (long) range * RANGE_BYTES + 8);
    }

    private static long blockCount(Request request, int range) {
        return Integer.toUnsignedLong(Memory.getInt(request.dataAddress() + (long) range * RANGE_BYTES + 4));
    }

    @Override
    int check(Request request, NamespaceAccess access) {
        // Linux always sends room for 256 ranges.
        request.allowSurplus();
        return request.expect(Request.Direction.FROM_HOST, (long) ranges(request) * RANGE_BYTES);
    }

    /** Checks every range before it discards any. */
    @Override
    public boolean checkData(Request request) {
        boolean deallocate = request.command().bit(11, 2);
        // Its ranges may span the whole disk, all of which a snapshot under way would have to copy first.
        if (!deallocate || request.access().namespace().isGuarded()) {
            request.complete(Status.SUCCESS);
            return false;
        }
        NamespaceAccess access = request.access();
        long lowest = Long.MAX_VALUE;
        long end = 0;
        for (int range = 0; range < ranges(request); range++) {
            long first = firstBlock(request, range);
            long count = blockCount(request, range);
            if (access.setBlocks(first, count) != Status.SUCCESS) {
                request.complete(Status.LBA_OUT_OF_RANGE);
                return false;
            }
            lowest = Math.min(lowest, first);
            end = Math.max(end, first + count);
        }
        access.setBlocks(lowest, end - lowest);
        return true;
    }

    @Override
    public void execute(Request request) {
        if (onStored(request)) {
            request.complete(Status.SUCCESS);
        }
    }

    @Override
    public boolean onStored(Request request) {
        NamespaceAccess access = request.access();
        while (access.step < ranges(request) && !request.queue().isClosed()) {
            long first = firstBlock(request, access.step);
            long count = blockCount(request, access.step++);
            // Checked again, because an iWARP host can still write to the buffer.
            if (first < access.firstBlock() || first > access.firstBlock() + access.blockCount() - count) {
                request.complete(Status.LBA_OUT_OF_RANGE);
                return false;
            }
            if (count > 0) {
                access.submit(StorageRequest.Operation.DISCARD, first, count, 0, false);
                return false;
            }
        }
        return true;
    }
}
