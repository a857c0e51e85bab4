package io.nvmeof.tcp;

import io.nvmeof.core.NvmeQueue;
import io.nvmeof.core.Request;
import io.nvmeof.nvme.Command;

/** The PDUs of one command: the request for its data, the data in either direction, and its response. */
final class TcpRequest extends Request {
    private static final int NOT_FETCHING = -1;

    private final TcpQueue queue;
    private final PduWriter writer;
    private final int tag;
    private final QueueMemory memory;
    private final long headers;
    private long capsuleData;
    private int fetchedBytes = NOT_FETCHING;
    private boolean intact;

    /** Where its last PDU ends in the stream to the host. */
    private long endPosition;

    TcpRequest(TcpQueue queue, NvmeQueue nvme, PduWriter writer, QueueMemory memory, int tag) {
        super(nvme);
        this.queue = queue;
        this.writer = writer;
        this.tag = tag;
        this.memory = memory;
        headers = memory.headers(tag);
    }

    /** Returns the address for the data in the next command's capsule. */
    long placeCapsule(boolean io) {
        capsuleData = io ? memory.capsuleData(tag) : memory.adminData();
        return capsuleData;
    }

    void begin(long entry, int capsuleBytes, boolean capsuleIntact, long nowNanos) {
        intact = capsuleIntact;
        begin(entry, capsuleData, capsuleBytes, nowNanos);
    }

    @Override
    protected long hostDataBytes() {
        return command().sglIdentifier() == Command.SGL_IN_STREAM ? command().sglBytes() : -1;
    }

    @Override
    protected void fetchData() {
        fetchedBytes = 0;
        endPosition = writer.addReadyToTransfer(headers, command().id(), tag, dataBytes());
        queue.onFetching();
    }

    /** Returns the address for a piece of the data, which must be the next that was asked for. */
    long placeData(int commandId, long offset, int bytes, boolean last) throws ProtocolException {
        // Its header's memory is in use until the request for data has gone.
        if (fetchedBytes == NOT_FETCHING || !isSent()) {
            throw new ProtocolException(
                    ProtocolException.Kind.OUT_OF_SEQUENCE, 0, "the host sent data that was not asked for");
        }
        PduReader.require(commandId == command().id(), Pdu.COMMAND_ID, "command id");
        if (offset + bytes > dataBytes()) {
            throw new ProtocolException(
                    ProtocolException.Kind.OUT_OF_RANGE, 0, "the host sent data beyond the end of its command's");
        }
        PduReader.require(offset == fetchedBytes, Pdu.DATA_OFFSET, "offset for its data");
        PduReader.require(!last || offset + bytes == dataBytes(), Pdu.FLAGS, "flag for the last data");
        return dataAddress() + offset;
    }

    /** Returns whether that was the last piece. */
    boolean addData(int bytes, boolean pieceIntact) {
        intact &= pieceIntact;
        fetchedBytes = fetchedBytes + bytes == dataBytes() ? NOT_FETCHING : fetchedBytes + bytes;
        return fetchedBytes == NOT_FETCHING;
    }

    @Override
    protected boolean isDataIntact() {
        return intact;
    }

    @Override
    protected void sendResponse(long data, long firstWord, long secondWord) {
        if (data != 0) {
            writer.addData(headers, command().id(), data, dataBytes());
        }
        endPosition = writer.addResponse(headers, data != 0, firstWord, secondWord);
        queue.onResponding(this);
    }

    boolean isSent() {
        return writer.hasSent(endPosition);
    }
}
