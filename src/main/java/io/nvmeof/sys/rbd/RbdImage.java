package io.nvmeof.sys.rbd;

import static io.nvmeof.sys.rbd.Rados.text;
import static io.nvmeof.sys.rbd.Rados.word;

import io.nvmeof.bindings.RbdH;
import io.nvmeof.bindings.rbd_diff_iterate2$cb;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** An open image of Ceph's. Every call waits for the cluster; {@link RbdQueue} has those that do not. */
public final class RbdImage implements AutoCloseable {
    private static final NativeFunction CLOSE =
            NativeFunction.of("rbd_close", RbdH.rbd_close$address(), RbdH.rbd_close$descriptor());
    private static final NativeFunction GET_ID =
            NativeFunction.of("rbd_get_id", RbdH.rbd_get_id$address(), RbdH.rbd_get_id$descriptor());
    private static final NativeFunction GET_SIZE =
            NativeFunction.of("rbd_get_size", RbdH.rbd_get_size$address(), RbdH.rbd_get_size$descriptor());
    private static final NativeFunction RESIZE =
            NativeFunction.of("rbd_resize", RbdH.rbd_resize$address(), RbdH.rbd_resize$descriptor());
    private static final NativeFunction READ =
            NativeFunction.of("rbd_read", RbdH.rbd_read$address(), RbdH.rbd_read$descriptor());
    private static final NativeFunction WRITE =
            NativeFunction.of("rbd_write", RbdH.rbd_write$address(), RbdH.rbd_write$descriptor());
    private static final NativeFunction WRITE_ZEROES =
            NativeFunction.of("rbd_write_zeroes", RbdH.rbd_write_zeroes$address(), RbdH.rbd_write_zeroes$descriptor());
    private static final NativeFunction FLUSH =
            NativeFunction.of("rbd_flush", RbdH.rbd_flush$address(), RbdH.rbd_flush$descriptor());
    private static final NativeFunction DIFF_ITERATE2 = NativeFunction.of(
            "rbd_diff_iterate2", RbdH.rbd_diff_iterate2$address(), RbdH.rbd_diff_iterate2$descriptor());
    private static final NativeFunction METADATA_GET =
            NativeFunction.of("rbd_metadata_get", RbdH.rbd_metadata_get$address(), RbdH.rbd_metadata_get$descriptor());
    private static final NativeFunction METADATA_SET =
            NativeFunction.of("rbd_metadata_set", RbdH.rbd_metadata_set$address(), RbdH.rbd_metadata_set$descriptor());
    private static final NativeFunction METADATA_REMOVE = NativeFunction.of(
            "rbd_metadata_remove", RbdH.rbd_metadata_remove$address(), RbdH.rbd_metadata_remove$descriptor());
    private static final NativeFunction SNAP_CREATE =
            NativeFunction.of("rbd_snap_create", RbdH.rbd_snap_create$address(), RbdH.rbd_snap_create$descriptor());
    private static final NativeFunction SNAP_RENAME =
            NativeFunction.of("rbd_snap_rename", RbdH.rbd_snap_rename$address(), RbdH.rbd_snap_rename$descriptor());
    private static final NativeFunction SNAP_REMOVE =
            NativeFunction.of("rbd_snap_remove", RbdH.rbd_snap_remove$address(), RbdH.rbd_snap_remove$descriptor());
    private static final NativeFunction SNAP_ROLLBACK = NativeFunction.of(
            "rbd_snap_rollback", RbdH.rbd_snap_rollback$address(), RbdH.rbd_snap_rollback$descriptor());
    private static final NativeFunction SNAP_GET_ID =
            NativeFunction.of("rbd_snap_get_id", RbdH.rbd_snap_get_id$address(), RbdH.rbd_snap_get_id$descriptor());
    private static final NativeFunction LOCK_ACQUIRE =
            NativeFunction.of("rbd_lock_acquire", RbdH.rbd_lock_acquire$address(), RbdH.rbd_lock_acquire$descriptor());
    private static final NativeFunction IS_EXCLUSIVE_LOCK_OWNER = NativeFunction.of(
            "rbd_is_exclusive_lock_owner",
            RbdH.rbd_is_exclusive_lock_owner$address(),
            RbdH.rbd_is_exclusive_lock_owner$descriptor());
    private static final NativeFunction WATCHERS_LIST = NativeFunction.of(
            "rbd_watchers_list", RbdH.rbd_watchers_list$address(), RbdH.rbd_watchers_list$descriptor());
    private static final NativeFunction WATCHERS_LIST_CLEANUP = NativeFunction.of(
            "rbd_watchers_list_cleanup",
            RbdH.rbd_watchers_list_cleanup$address(),
            RbdH.rbd_watchers_list_cleanup$descriptor());
    private static final NativeFunction SNAP_LIST =
            NativeFunction.of("rbd_snap_list", RbdH.rbd_snap_list$address(), RbdH.rbd_snap_list$descriptor());
    private static final NativeFunction SNAP_LIST_END = NativeFunction.of(
            "rbd_snap_list_end", RbdH.rbd_snap_list_end$address(), RbdH.rbd_snap_list_end$descriptor());
    private static final NativeFunction SNAP_GET_NAMESPACE_TYPE = NativeFunction.of(
            "rbd_snap_get_namespace_type",
            RbdH.rbd_snap_get_namespace_type$address(),
            RbdH.rbd_snap_get_namespace_type$descriptor());
    private static final int TEXT_BYTES = 256;
    private static final int MOST_WATCHERS = 64;

    /** Must not throw, since librbd calls it. */
    public interface ExtentVisitor {
        void visit(long offset, long bytes);
    }

    private final Rados client;
    private final long handle;

    RbdImage(Rados client, long handle) {
        this.client = client;
        this.handle = handle;
    }

    long handle() {
        return handle;
    }

    public String id() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long id = arena.allocate(TEXT_BYTES).address();
            client.check("rbd_get_id", GET_ID.call(handle, id, TEXT_BYTES));
            return Memory.getString(id);
        }
    }

    public long sizeBytes() throws NativeException {
        return readWord("rbd_get_size", GET_SIZE);
    }

    private long readWord(String name, NativeFunction function) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long out = word(arena);
            client.check(name, function.call(handle, out));
            return Memory.getLong(out);
        }
    }

    public void resize(long bytes) throws NativeException {
        client.check("rbd_resize", RESIZE.call(handle, bytes));
    }

    public void read(long offset, long address, int bytes) throws NativeException {
        if (client.check("rbd_read", READ.call(handle, offset, bytes, address)) != bytes) {
            throw new NativeException("the image has shrunk", Errno.EIO);
        }
    }

    public void write(long offset, long address, int bytes) throws NativeException {
        client.check("rbd_write", WRITE.call(handle, offset, bytes, address));
    }

    public void zero(long offset, int bytes) throws NativeException {
        client.check("rbd_write_zeroes", WRITE_ZEROES.call(handle, offset, bytes, 0, 0));
    }

    public void flush() throws NativeException {
        client.check("rbd_flush", FLUSH.call(handle));
    }

    /** Visits, in no order, each of a range's objects that exists, here or in a parent. */
    public void visitData(long offset, long bytes, ExtentVisitor visitor) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment callback = rbd_diff_iterate2$cb.allocate(
                    (at, length, exists, _) -> {
                        if (exists != 0) {
                            visitor.visit(at, length);
                        }
                        return 0;
                    },
                    arena);
            client.check("rbd_diff_iterate", DIFF_ITERATE2.call(handle, 0, offset, bytes, 1, 1, callback.address(), 0));
        }
    }

    /** Always asks the cluster. */
    public Optional<String> metadata(String key) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long value = arena.allocate(TEXT_BYTES).address();
            long result = METADATA_GET.call(
                    handle,
                    text(arena, key),
                    value,
                    arena.allocateFrom(ValueLayout.JAVA_LONG, TEXT_BYTES).address());
            if (result == -Errno.ENOENT) {
                return Optional.empty();
            }
            client.check("rbd_metadata_get", result);
            return Optional.of(Memory.getString(value));
        }
    }

    public void setMetadata(String key, String value) throws NativeException {
        callWith("rbd_metadata_set", METADATA_SET, key, value);
    }

    public void removeMetadata(String key) throws NativeException {
        callWith("rbd_metadata_remove", METADATA_REMOVE, key);
    }

    public void createSnapshot(String name) throws NativeException {
        callWith("rbd_snap_create", SNAP_CREATE, name);
    }

    public void renameSnapshot(String name, String newName) throws NativeException {
        callWith("rbd_snap_rename", SNAP_RENAME, name, newName);
    }

    public void removeSnapshot(String name) throws NativeException {
        callWith("rbd_snap_remove", SNAP_REMOVE, name);
    }

    /** In place, and not in one step. */
    public void rollBack(String snapshot) throws NativeException {
        callWith("rbd_snap_rollback", SNAP_ROLLBACK, snapshot);
    }

    private void callWith(String name, NativeFunction function, String... texts) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long[] arguments = LongStream.concat(
                            LongStream.of(handle), Stream.of(texts).mapToLong(each -> text(arena, each)))
                    .toArray();
            client.check(name, function.call(arguments));
        }
    }

    /** Without those that Ceph keeps for its own ends, such as the deleted ones that still have clones. */
    public List<String> snapshots() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long room = word(arena);
            long list;
            long count;
            do {
                list = arena.allocate(Math.max(1L, Memory.getInt(room)) * RbdH.SNAPSHOT_BYTES(), Long.BYTES)
                        .address();
                count = SNAP_LIST.call(handle, list, room);
            } while (count == -Errno.ERANGE);
            client.check("rbd_snap_list", count);
            try {
                List<String> names = new ArrayList<>();
                for (long entry = list; entry < list + count * RbdH.SNAPSHOT_BYTES(); entry += RbdH.SNAPSHOT_BYTES()) {
                    client.check(
                            "rbd_snap_get_namespace_type",
                            SNAP_GET_NAMESPACE_TYPE.call(handle, Memory.getLong(entry + RbdH.SNAPSHOT_ID()), room));
                    if (Memory.getInt(room) == RbdH.RBD_SNAP_NAMESPACE_TYPE_USER()) {
                        names.add(Memory.getString(Memory.getLong(entry + RbdH.SNAPSHOT_NAME())));
                    }
                }
                return names;
            } finally {
                SNAP_LIST_END.call(list);
            }
        }
    }

    public long snapshotId(String name) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long out = word(arena);
            client.check("rbd_snap_get_id", SNAP_GET_ID.call(handle, text(arena, name), out));
            return Memory.getLong(out);
        }
    }

    /**
     * Takes the exclusive lock until the image is closed, and from then on gives it to no one who asks. Fails with EROFS
     * if a live client has it on those terms. If its holder is silent, it waits until Ceph has given up on that, and fences it.
     */
    public void lock() throws NativeException {
        client.check("rbd_lock_acquire", LOCK_ACQUIRE.call(handle, RbdH.RBD_LOCK_MODE_EXCLUSIVE()));
    }

    /** Asks the cluster. */
    public boolean holdsLock() throws NativeException {
        return readWord("rbd_is_exclusive_lock_owner", IS_EXCLUSIVE_LOCK_OWNER) != 0;
    }

    /** Whether any client has it open and can be seen. One that has died counts until Ceph has given up on it. */
    public boolean isWatched() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long watchers = arena.allocate((long) MOST_WATCHERS * RbdH.WATCHER_BYTES(), Long.BYTES)
                    .address();
            long count =
                    arena.allocateFrom(ValueLayout.JAVA_LONG, MOST_WATCHERS).address();
            long result = WATCHERS_LIST.call(handle, watchers, count);
            if (result != -Errno.ERANGE) {
                client.check("rbd_watchers_list", result);
                WATCHERS_LIST_CLEANUP.call(watchers, Memory.getLong(count));
            }
            return Memory.getLong(count) > 0;
        }
    }

    /** librbd frees the image whatever it returns. */
    @Override
    public void close() {
        CLOSE.call(handle);
    }
}
