package io.nvmeof.rdma;

import io.nvmeof.core.NvmeQueue;
import io.nvmeof.core.catalog.Route;
import io.nvmeof.nvme.Command;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.WorkRequests;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.StallWatch;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair on its reactor: hands capsules to requests, and completions to whom they concern. It is made on the
 * connection manager's thread, and from {@link #start} on only the reactor uses it.
 */
public final class RdmaQueue implements NvmeQueue.Connection {
    private final Reactor reactor;
    private final QueueTable.Place place;
    private final long tag;
    private final DataPath.CloseRequests closeRequests;
    private final NvmeQueue nvme;
    private final PostedWork posted = new PostedWork();
    private final QueueResources resources;
    private final StallWatch sends = new StallWatch();
    private final WorkBatch batch;
    private final Capsule[] capsules;
    private final RdmaRequest[] requests;
    private final ArrayDeque<RdmaRequest> free;
    private final ArrayDeque<Capsule> waitingCapsules;
    /** In the order of their responses. */
    private final ArrayDeque<RdmaRequest> responding;

    private final Runnable post = this::post;
    private final Runnable tick = this::tick;

    private boolean open = true;
    private boolean postScheduled;
    private long incomingBytes;

    RdmaQueue(
            RdmaDataPath dataPath,
            Reactor reactor,
            QueueTable.Place place,
            long tag,
            Route route,
            QueueShape shape,
            QueueResources resources,
            DataPath.CloseRequests closeRequests) {
        this.reactor = reactor;
        this.place = place;
        this.tag = tag;
        this.resources = resources;
        this.closeRequests = closeRequests;
        nvme = new NvmeQueue(dataPath.target(), reactor, route, shape.queueId(), shape.entries(), this);
        batch = new WorkBatch(dataPath.verbs(), resources, posted);
        capsules = new Capsule[shape.entries()];
        Arrays.setAll(capsules, index -> new Capsule(resources, tag, index));
        requests = new RdmaRequest[shape.requests()];
        Arrays.setAll(requests, index -> new RdmaRequest(this, nvme, resources, tag, index));
        free = new ArrayDeque<>(Arrays.asList(requests));
        waitingCapsules = new ArrayDeque<>(capsules.length);
        responding = new ArrayDeque<>(requests.length);
    }

    /** Before the accept, because the first capsule can come at once. */
    void postAllReceives() throws NativeException {
        for (Capsule capsule : capsules) {
            batch.addReceive(capsule.work());
        }
        int errno = batch.post();
        if (errno != 0) {
            throw Errno.failure("ibv_post_recv", errno);
        }
    }

    long tag() {
        return tag;
    }

    PostedWork posted() {
        return posted;
    }

    void start() {
        reactor.addTicker(tick);
    }

    void onCompletion(long completion) {
        posted.completed(WorkRequests.completionId(completion));
        if (!open) {
            return;
        }
        try {
            if (WorkRequests.succeeded(completion)) {
                dispatch(WorkRequests.completionId(completion), completion);
            } else if (WorkRequests.wasFlushed(completion)) {
                nvme.close("the connection was closed");
            } else {
                nvme.close("an RDMA operation failed: " + WorkRequests.describeStatus(completion));
            }
        } catch (RuntimeException unexpected) {
            nvme.abort(unexpected, true);
        }
    }

    private void dispatch(long id, long completion) {
        int index = WorkId.index(id);
        switch (WorkId.kind(id)) {
            case WorkId.RECEIVE -> onCapsule(capsules[index], WorkRequests.receivedBytes(completion));
            case WorkId.READ -> {
                sends.onProgress();
                addIncoming(-requests[index].dataBytes());
                requests[index].onDataFetched();
            }
            case WorkId.RESPONSE -> onResponsesSent(requests[index]);
            // A WRITE: the response behind it tells the same.
            default -> {}
        }
    }

    private void onCapsule(Capsule capsule, int bytes) {
        if (bytes < Command.BYTES) {
            nvme.close("the host sent a capsule of only " + bytes + " bytes");
            return;
        }
        capsule.received(bytes, reactor.nowNanos());
        waitingCapsules.add(capsule);
        beginWaitingCapsules();
    }

    private void beginWaitingCapsules() {
        while (open && !waitingCapsules.isEmpty() && !free.isEmpty()) {
            free.pop().begin(waitingCapsules.remove());
        }
    }

    private void onResponsesSent(RdmaRequest last) {
        sends.onProgress();
        RdmaRequest sent;
        do {
            sent = responding.remove();
            sent.onResponseSent();
            free.push(sent);
        } while (!sent.equals(last));
        beginWaitingCapsules();
    }

    void sendRead(long work, int bytes) {
        addIncoming(bytes);
        sendData(work);
    }

    private void addIncoming(long bytes) {
        incomingBytes += bytes;
        resources.poller().addIncoming(bytes);
    }

    void sendData(long work) {
        batch.addSend(work);
        schedulePost();
    }

    void sendResponse(RdmaRequest request, Capsule finished, long work) {
        batch.addReceive(finished.work());
        batch.addResponse(work);
        responding.add(request);
        schedulePost();
    }

    private void schedulePost() {
        if (!postScheduled) {
            postScheduled = true;
            reactor.defer(post);
        }
    }

    private void post() {
        postScheduled = false;
        int errno = open ? batch.post() : 0;
        if (errno != 0) {
            nvme.close("the adapter refused work: " + Errno.describe(errno));
        }
    }

    private void tick() {
        nvme.tick();
        resources.buffers().tick();
        if (sends.isStalled(!responding.isEmpty() || incomingBytes != 0, reactor.nowNanos())) {
            nvme.close("the host took no data for " + StallWatch.DEADLINE.toSeconds() + " s");
        }
    }

    @Override
    public boolean claim(BufferClaim claim, BufferPool.@Nullable Account account, int bytes) {
        return resources.buffers().claim(claim, account == null ? resources.adminAccount() : account, bytes);
    }

    @Override
    public void connected() {
        place.leaveHalfOpen();
    }

    @Override
    public void disconnect(String reason) {
        if (open) {
            open = false;
            closeRequests.close(reason);
        }
    }

    /** After this nothing more is posted, and completions are only counted. The adapter still holds its buffers. */
    void stop(String reason) {
        open = false;
        addIncoming(-incomingBytes);
        reactor.removeTicker(tick);
        nvme.close(reason);
    }

    /** The queue pair is destroyed, so only storage can still reach our buffers. */
    void reclaim(Runnable onAllReturned) {
        nvme.reclaim(onAllReturned);
    }
}
