package io.nvmeof.rig;

import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.storage.Storages;
import io.nvmeof.storage.StoreTraits;
import io.nvmeof.sys.NativeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A store in memory that a test can hang and break. Requests take effect when they are let through, as a slow disk's do. */
public final class GatedStore implements BlockStore {
    private final BlockStore memory;
    private final List<StorageRequest> waiting = new ArrayList<>();
    private final List<String> history = new ArrayList<>();
    private boolean hung;
    private int errno;
    private Optional<String> loss = Optional.empty();

    GatedStore(long bytes) throws NativeException {
        memory = Storage.openMemory(bytes);
    }

    /** Requests from now on wait for {@link #release()}, or with false pass those that do. */
    public void hang(boolean hang) {
        hung = hang;
    }

    public void failWith(int error) {
        errno = error;
    }

    public void lose() {
        loss = Optional.of("it vanished");
    }

    @Override
    public Optional<String> loss() {
        return loss;
    }

    public int waiting() {
        return waiting.size();
    }

    /** Each operation so far, such as {@code WRITE} or {@code WRITE durable}. */
    public List<String> history() {
        return history;
    }

    public void release() {
        hung = false;
        List<StorageRequest> released = List.copyOf(waiting);
        waiting.clear();
        released.forEach(this::perform);
    }

    @Override
    public void submit(StorageRequest request) {
        history.add(request.operation() + (Storages.isDurable(request) ? " durable" : ""));
        if (hung) {
            waiting.add(request);
        } else {
            perform(request);
        }
    }

    private void perform(StorageRequest request) {
        MemoryVerbs.check(Storages.liesWithin(request, sizeBytes()), "a request outside its store");
        if (errno == 0) {
            memory.submit(request);
        } else {
            request.complete(errno);
        }
    }

    @Override
    public long sizeBytes() {
        return memory.sizeBytes();
    }

    @Override
    public StoreTraits traits() {
        return memory.traits();
    }

    @Override
    public void grow(long bytes) throws NativeException {
        memory.grow(bytes);
    }

    @Override
    public void close() {
        memory.close();
    }
}
