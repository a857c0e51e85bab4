package io.nvmeof.tcp;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.NvmeQueue;
import io.nvmeof.core.Target;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.Sockets;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.StallWatch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection on its reactor: hands PDUs to requests, and sends what they have for the host at the end of each turn. It
 * never stops reading, since the data that one command waits for may lie behind others that wait for buffers.
 */
final class TcpQueue implements NvmeQueue.Connection, PduReader.Listener {
    /** How the socket should be closed, by the thread that gets it back. */
    enum Ending {
        CLOSE,

        /** A termination request is on its way, and a close with unread data would overtake it with a reset. */
        LINGER,

        /** The host has not taken all that was sent. */
        RESET
    }

    /** With this much to send, a host does better to read it now than to wait for the rest of the turn's. */
    private static final int EARLY_SEND_BYTES = 256 << 10;

    private final SocketPoller poller;
    private final Reactor reactor;
    private final int fd;
    private final QueueTable.Place place;
    private final BiConsumer<TcpQueue, Ending> onEnded;
    private final QueueMemory memory;
    private final NvmeQueue nvme;
    private final PduReader reader;
    private final PduWriter writer;
    private final StallWatch sending = new StallWatch();
    private final StallWatch receiving = new StallWatch();

    /** By tag. One is made when the queue is deeper than it has ever been. */
    private final List<TcpRequest> requests = new ArrayList<>();

    private final ArrayDeque<TcpRequest> free = new ArrayDeque<>(QueueMemory.MAX_REQUESTS);

    /** In the order of their responses. */
    private final ArrayDeque<TcpRequest> responding = new ArrayDeque<>(QueueMemory.MAX_REQUESTS);

    private final Runnable flush = this::flush;
    private final Runnable tick = this::tick;
    private BufferHolder holder;

    /** Whose PDU is being read. */
    private @Nullable TcpRequest current;

    private int fetching;
    private boolean flushScheduled;
    private boolean socketFull;
    private volatile boolean hasController;
    private byte @Nullable [] termination;

    /** From now on it owns the place and the memory, and holds the socket until it calls {@code onEnded}. */
    TcpQueue(
            Target target,
            SocketPoller poller,
            Arrival arrival,
            QueueTable.Place place,
            QueueMemory memory,
            BiConsumer<TcpQueue, Ending> onEnded) {
        this.poller = poller;
        this.place = place;
        this.memory = memory;
        this.onEnded = onEnded;
        reactor = poller.reactor();
        fd = arrival.fd();
        holder = place.bufferHolder("");
        nvme = new NvmeQueue(target, reactor, arrival.route(), NvmeQueue.UNNAMED, TargetLimits.MAX_QUEUE_ENTRIES, this);
        reader = new PduReader(arrival.terms(), poller.crc(), memory.reader(), this);
        writer = new PduWriter(arrival.terms(), poller.crc(), memory.newVectors());
    }

    /** Any thread, once. */
    void start(byte[] firstBytes) {
        reactor.execute(() -> {
            reactor.addTicker(tick);
            try {
                poller.add(fd, this);
            } catch (NativeException failure) {
                nvme.close("the target could not watch the connection: " + failure.getMessage());
                return;
            }
            Memory.slice(poller.staging(), firstBytes.length).copyFrom(MemorySegment.ofArray(firstBytes));
            consume(0, firstBytes.length);
        });
    }

    /** Any thread. */
    void close(String reason) {
        reactor.execute(() -> nvme.close(reason));
    }

    /** Any thread. Closes it, unless its Connect command has succeeded meanwhile. */
    void makeRoom() {
        reactor.execute(() -> {
            if (!hasController) {
                nvme.turnAway(
                        "too many queues have sent no Connect that succeeded, and this was the oldest of the address that has the most");
            }
        });
    }

    /** One read in a turn, so that a busy connection leaves the others theirs. */
    void onReadable() {
        int direct = reader.wantsData() ? reader.wantedBytes() : 0;
        long result = poller.receive(fd, reader.wantedAt(), direct, fetching > 0);
        if (result > 0) {
            int placed = (int) Math.min(result, direct);
            consume(placed, (int) result - placed);
        } else if (result == 0) {
            nvme.close("the host disconnected");
        } else if (result != -Errno.EAGAIN) {
            closeAfter((int) -result);
        }
    }

    /** A read would first bring all that came before a reset, while a send of nothing fails at once. */
    void closeIfReset() {
        if (!Sockets.sendWhole(fd, new byte[0])) {
            nvme.close("the host disconnected");
        }
    }

    private void consume(int placed, int staged) {
        try {
            if (placed > 0) {
                reader.advance(placed);
            }
            reader.feed(poller.staging(), staged);
        } catch (ProtocolException fault) {
            termination = fault.termination(reader.headerSoFar());
            nvme.closeForFault(fault.reason());
        } catch (RuntimeException unexpected) {
            nvme.abort(unexpected, true);
        }
    }

    @Override
    public long placeCapsule(long entry, int dataBytes) throws ProtocolException {
        boolean io = nvme.id() != 0 && Byte.toUnsignedInt(Memory.getByte(entry)) != Opcodes.FABRICS;
        if (io) {
            PduReader.checkLimit(dataBytes, TargetLimits.IN_CAPSULE_BYTES);
        }
        current = free.isEmpty() ? newRequest() : free.pop();
        return current.placeCapsule(io);
    }

    private TcpRequest newRequest() throws ProtocolException {
        if (requests.size() == QueueMemory.MAX_REQUESTS) {
            throw new ProtocolException(
                    ProtocolException.Kind.OUT_OF_SEQUENCE, 0, "the host sent more commands than a queue holds");
        }
        requests.add(new TcpRequest(this, nvme, writer, memory, requests.size()));
        return requests.getLast();
    }

    @Override
    public void onCapsule(long entry, int dataBytes, boolean intact) {
        // Other commands are no excuse for data that does not come.
        if (fetching == 0) {
            receiving.onProgress();
        }
        noteDamage(intact);
        requireNonNull(current).begin(entry, dataBytes, intact, reactor.nowNanos());
        if (!hasController && nvme.isConnected()) {
            hasController = true;
        }
    }

    /** Any thread. Whether a Connect command has succeeded. */
    boolean hasController() {
        return hasController;
    }

    @Override
    public boolean claim(BufferClaim claim, BufferPool.@Nullable Account account, int bytes) {
        return claim.acquire(account == null ? poller.adminAccount() : account, holder, bytes);
    }

    void onFetching() {
        fetching++;
        scheduleFlush();
    }

    @Override
    public long placeData(int commandId, int tag, long offset, int bytes, boolean last) throws ProtocolException {
        PduReader.require(tag < requests.size(), Pdu.TRANSFER_TAG, "transfer tag");
        current = requests.get(tag);
        return current.placeData(commandId, offset, bytes, last);
    }

    @Override
    public void onData(int bytes, boolean intact) {
        noteDamage(intact);
        TcpRequest request = requireNonNull(current);
        if (request.addData(bytes, intact)) {
            fetching--;
            receiving.onProgress();
            request.onDataFetched();
        }
    }

    private void noteDamage(boolean intact) {
        if (!intact) {
            poller.counters().damagedData.increment();
        }
    }

    @Override
    public void onTermination(int status) {
        nvme.closeForFault("the host ended the connection with fatal error status " + status);
    }

    void onResponding(TcpRequest request) {
        responding.add(request);
        if (!socketFull && writer.unsentBytes() >= EARLY_SEND_BYTES) {
            // The flush at the end of the turn meets any error again.
            writer.flush(fd);
        }
        scheduleFlush();
    }

    private void scheduleFlush() {
        if (!flushScheduled && !socketFull) {
            flushScheduled = true;
            reactor.defer(flush);
        }
    }

    /** At the end of a turn, and when a full socket has room again. */
    void flush() {
        flushScheduled = false;
        if (!isOpen()) {
            return;
        }
        int errno = writer.flush(fd);
        if (errno != 0) {
            closeAfter(errno);
            return;
        }
        while (!responding.isEmpty() && responding.element().isSent()) {
            sending.onProgress();
            responding.element().onResponseSent();
            free.push(responding.remove());
        }
        if (socketFull == writer.isEmpty()) {
            socketFull = !socketFull;
            poller.watchWrites(fd, socketFull);
        }
    }

    private void closeAfter(int errno) {
        nvme.close(
                errno == Errno.EPIPE || errno == Errno.ECONNRESET
                        ? "the host disconnected"
                        : "the connection failed: " + Errno.describe(errno));
    }

    private void tick() {
        nvme.tick();
        long now = reactor.nowNanos();
        if (sending.isStalled(socketFull, now)) {
            nvme.close("the host took no data for " + StallWatch.DEADLINE.toSeconds() + " s");
        } else if (receiving.isStalled(fetching > 0 || reader.isInsidePdu(), now)) {
            nvme.close("the host left a transfer unfinished for " + StallWatch.DEADLINE.toSeconds() + " s");
        }
    }

    @Override
    public boolean isOpen() {
        return !nvme.isClosed();
    }

    @Override
    public void connected() {
        place.leaveHalfOpen();
        // Hosts behind one address, as through NAT, must not wait for each other's buffers. But anyone may discover,
        // and
        // would get another share with each name that it makes up.
        if (!nvme.controller().isDiscovery()) {
            holder = place.bufferHolder(nvme.hostNqn());
        }
    }

    /** The host is told only once its writes are fenced, for it may send them again at once on another path. */
    @Override
    public void disconnect(String reason) {
        reactor.defer(this::end);
    }

    private void end() {
        reactor.removeTicker(tick);
        poller.remove(fd);
        Ending ending = socketFull ? Ending.RESET : Ending.CLOSE;
        // It may only follow whole PDUs.
        if (termination != null && writer.flush(fd) == 0 && writer.isEmpty() && Sockets.sendWhole(fd, termination)) {
            ending = Ending.LINGER;
        }
        place.vacate();
        nvme.reclaim(() -> {
            memory.unmap();
            place.release();
        });
        onEnded.accept(this, ending);
    }
}
