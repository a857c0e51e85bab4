package io.nvmeof.host;

import io.nvmeof.nvme.Completion;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.ActiveId;
import io.nvmeof.sys.rdma.NativeVerbs;
import io.nvmeof.sys.rdma.Verbs;
import io.nvmeof.sys.rdma.WorkRequests;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;

/** The user-space host's end of a real queue pair, in the guest. One thread uses it. */
final class VerbsQueuePair implements AutoCloseable {
    private static final int SEND_DEPTH = 512;
    private static final long SEND_ID = -1;
    private static final Verbs VERBS = new NativeVerbs();
    private static final Verbs.CompletionChannel NO_CHANNEL = new Verbs.CompletionChannel(0, -1);

    private final Arena arena = Arena.ofConfined();
    private final long send = allocate(WorkRequests.SEND_BYTES);
    private final long receive = allocate(WorkRequests.RECEIVE_BYTES);
    private final long completion = allocate(WorkRequests.COMPLETION_BYTES);
    private final long refused = allocate(Long.BYTES);
    private final ArrayDeque<Long> filledReceives = new ArrayDeque<>();

    private final Dial dial;
    private final ActiveId id;
    private final long domain;
    private final long completions;
    private final long queuePair;
    /** The memory that commands name, then the responses. */
    private final long memory;

    private final long memoryBytes;
    private final ActiveId.SharedRegion region;
    private boolean connected;

    VerbsQueuePair(Dial dial) throws NativeException {
        this.dial = dial;
        id = new ActiveId(
                InetAddress.ofLiteral(dial.from()),
                new InetSocketAddress(InetAddress.ofLiteral(dial.to()), dial.port()));
        domain = VERBS.allocateProtectionDomain(id.context());
        completions = VERBS.createCompletionQueue(id.context(), SEND_DEPTH + dial.receives(), NO_CHANNEL, 0);
        queuePair = VERBS.createQueuePair(
                        id.id(), domain, completions, new Verbs.QueuePairSize(SEND_DEPTH, dial.receives(), 1, 0))
                .handle();
        memoryBytes = Wire.MEMORY_BYTES + (long) dial.receives() * Completion.BYTES;
        memory = Libc.mapAnonymous(memoryBytes);
        region = ActiveId.share(domain, memory, memoryBytes);
        WorkRequests.initSend(send);
    }

    private long allocate(int bytes) {
        return arena.allocate(bytes, Long.BYTES).address();
    }

    ActiveId.Event connect() throws NativeException {
        connected = true;
        for (long index = 0; index < dial.receives(); index++) {
            postReceive(index);
        }
        ActiveId.Event answer = id.connect(dial.privateBytes(), dial.responderResources());
        connected &= answer.type().equals(AgentProtocol.ESTABLISHED);
        return answer;
    }

    MemorySegment memory() {
        return Memory.slice(memory, Wire.MEMORY_BYTES);
    }

    int remoteKey() {
        return region.remoteKey();
    }

    void send(int offset, int bytes) {
        readCompletions();
        WorkRequests.setLocal(send, memory + offset, bytes, region.local().localKey());
        WorkRequests.setSend(send, SEND_ID, false);
        WorkRequests.signal(send);
        connected &= VERBS.postSend(queuePair, send, refused) == 0;
    }

    /** Only this posts receives again, so a test that does not call it is a host that has stopped reading. */
    byte[] takeResponses() {
        readCompletions();
        var responses = new ByteArrayOutputStream();
        for (Long index; (index = filledReceives.poll()) != null; ) {
            responses.writeBytes(Memory.getBytes(response(index), Completion.BYTES));
            postReceive(index);
        }
        return responses.toByteArray();
    }

    boolean isConnected() throws NativeException {
        // Whatever event follows the handshake tells of the end.
        connected &= id.nextEvent().isEmpty();
        return connected;
    }

    private long response(long index) {
        return memory + Wire.MEMORY_BYTES + index * Completion.BYTES;
    }

    private void postReceive(long index) {
        WorkRequests.initReceive(receive, index);
        WorkRequests.addReceiveElement(
                receive, response(index), Completion.BYTES, region.local().localKey());
        connected &= VERBS.postReceive(queuePair, receive, refused) == 0;
    }

    private void readCompletions() {
        while (VERBS.poll(completions, 1, completion) > 0) {
            if (!WorkRequests.succeeded(completion)) {
                connected = false;
            } else if (WorkRequests.completionId(completion) != SEND_ID) {
                filledReceives.add(WorkRequests.completionId(completion));
            }
        }
    }

    @Override
    public void close() {
        id.disconnect();
        VERBS.destroyQueuePair(id.id());
        VERBS.deregister(region.local());
        VERBS.destroyCompletionQueue(completions, 0);
        VERBS.freeProtectionDomain(domain);
        id.close();
        Libc.unmap(memory, memoryBytes);
        arena.close();
    }
}
