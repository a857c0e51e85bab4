package io.nvmeof.sys.rbd;

import io.nvmeof.bindings.FilesH;
import io.nvmeof.bindings.RbdH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One client of a Ceph cluster, in one pool. Any thread; a call waits for as long as the cluster does not answer. */
public final class Rados implements AutoCloseable {
    /** Ceph's answer to a client that it has fenced. */
    public static final int BLOCKLISTED = FilesH.ESHUTDOWN();

    private static final NativeFunction CREATE2 =
            NativeFunction.of("rados_create2", RbdH.rados_create2$address(), RbdH.rados_create2$descriptor());
    private static final NativeFunction CONF_SET =
            NativeFunction.of("rados_conf_set", RbdH.rados_conf_set$address(), RbdH.rados_conf_set$descriptor());
    private static final NativeFunction CONNECT =
            NativeFunction.of("rados_connect", RbdH.rados_connect$address(), RbdH.rados_connect$descriptor());
    private static final NativeFunction SHUTDOWN =
            NativeFunction.of("rados_shutdown", RbdH.rados_shutdown$address(), RbdH.rados_shutdown$descriptor());
    private static final NativeFunction IOCTX_CREATE = NativeFunction.of(
            "rados_ioctx_create", RbdH.rados_ioctx_create$address(), RbdH.rados_ioctx_create$descriptor());
    private static final NativeFunction IOCTX_DESTROY = NativeFunction.of(
            "rados_ioctx_destroy", RbdH.rados_ioctx_destroy$address(), RbdH.rados_ioctx_destroy$descriptor());
    private static final NativeFunction SET_POOL_FULL_TRY = NativeFunction.of(
            "rados_set_pool_full_try",
            RbdH.rados_set_pool_full_try$address(),
            RbdH.rados_set_pool_full_try$descriptor());
    private static final NativeFunction MON_COMMAND = NativeFunction.of(
            "rados_mon_command", RbdH.rados_mon_command$address(), RbdH.rados_mon_command$descriptor());
    private static final NativeFunction BUFFER_FREE = NativeFunction.of(
            "rados_buffer_free", RbdH.rados_buffer_free$address(), RbdH.rados_buffer_free$descriptor());
    private static final NativeFunction CLONE =
            NativeFunction.of("rbd_clone", RbdH.rbd_clone$address(), RbdH.rbd_clone$descriptor());
    private static final NativeFunction RENAME =
            NativeFunction.of("rbd_rename", RbdH.rbd_rename$address(), RbdH.rbd_rename$descriptor());
    private static final NativeFunction REMOVE =
            NativeFunction.of("rbd_remove", RbdH.rbd_remove$address(), RbdH.rbd_remove$descriptor());
    private static final NativeFunction OPEN =
            NativeFunction.of("rbd_open", RbdH.rbd_open$address(), RbdH.rbd_open$descriptor());
    private static final NativeFunction OPEN_READ_ONLY = NativeFunction.of(
            "rbd_open_read_only", RbdH.rbd_open_read_only$address(), RbdH.rbd_open_read_only$descriptor());
    private static final NativeFunction CREATE_IMAGE =
            NativeFunction.of("rbd_create2", RbdH.rbd_create2$address(), RbdH.rbd_create2$descriptor());

    private final long cluster;
    private final long pool;
    private volatile boolean fenced;

    /** Reads no file of Ceph's: the options are all that it goes by, beside what the monitors say. */
    public Rados(String user, String poolName, Map<String, String> options) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long out = word(arena);
            check("rados_create2", CREATE2.call(out, text(arena, "ceph"), text(arena, "client." + user), 0));
            cluster = Memory.getLong(out);
            try {
                for (Map.Entry<String, String> option : options.entrySet()) {
                    check(
                            "setting " + option.getKey(),
                            CONF_SET.call(cluster, text(arena, option.getKey()), text(arena, option.getValue())));
                }
                check("connecting", CONNECT.call(cluster));
                check("opening the pool", IOCTX_CREATE.call(cluster, text(arena, poolName), out));
            } catch (NativeException | RuntimeException e) {
                SHUTDOWN.call(cluster);
                throw e;
            }
            pool = Memory.getLong(out);
            // Or a write to a full pool would wait for ever.
            SET_POOL_FULL_TRY.call(pool);
        }
    }

    static long text(Arena arena, @Nullable String text) {
        return text == null ? 0 : arena.allocateFrom(text).address();
    }

    static long word(Arena arena) {
        return arena.allocate(ValueLayout.JAVA_LONG).address();
    }

    long check(String call, long result) throws NativeException {
        if (result == -BLOCKLISTED) {
            fenced = true;
            throw new NativeException("Ceph has fenced this client", BLOCKLISTED);
        } else if (result < 0) {
            throw Errno.failure(call, (int) -result);
        }
        return result;
    }

    /** Whether Ceph refuses this client for good. */
    public boolean isFenced() {
        return fenced;
    }

    /** Sends the monitors a command in JSON, and returns their answer. */
    public byte[] ask(String command) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long commands = arena.allocateFrom(ValueLayout.JAVA_LONG, text(arena, command))
                    .address();
            long answer = word(arena);
            long length = word(arena);
            try {
                check("asking the monitors", MON_COMMAND.call(cluster, commands, 1, 0, 0, answer, length, 0, 0));
                return Memory.getBytes(Memory.getLong(answer), (int) Memory.getLong(length));
            } finally {
                BUFFER_FREE.call(Memory.getLong(answer));
            }
        }
    }

    public void create(String name, long bytes) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            check(
                    "rbd_create",
                    CREATE_IMAGE.call(pool, text(arena, name), bytes, RbdH.RBD_FEATURES_DEFAULT(), word(arena)));
        }
    }

    public void cloneImage(String parent, String snapshot, String name) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            check(
                    "rbd_clone",
                    CLONE.call(
                            pool,
                            text(arena, parent),
                            text(arena, snapshot),
                            pool,
                            text(arena, name),
                            RbdH.RBD_FEATURES_DEFAULT(),
                            word(arena)));
        }
    }

    /** Fails with EEXIST if the new name is taken. */
    public void rename(String name, String newName) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            check("rbd_rename", RENAME.call(pool, text(arena, name), text(arena, newName)));
        }
    }

    /** Fails with EBUSY while any client has it open, and with ENOTEMPTY while it has a snapshot. */
    public void remove(String name) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            check("rbd_remove", REMOVE.call(pool, text(arena, name)));
        }
    }

    /** Close it before this client. */
    public RbdImage open(String name) throws NativeException {
        return open(OPEN, name, null);
    }

    /** Other clients do not see it, and it does not see their changes. */
    public RbdImage openUnseen(String name, @Nullable String snapshot) throws NativeException {
        return open(OPEN_READ_ONLY, name, snapshot);
    }

    private RbdImage open(NativeFunction how, String name, @Nullable String snapshot) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long out = word(arena);
            check("rbd_open", how.call(pool, text(arena, name), out, text(arena, snapshot)));
            return new RbdImage(this, Memory.getLong(out));
        }
    }

    @Override
    public void close() {
        IOCTX_DESTROY.call(pool);
        SHUTDOWN.call(cluster);
    }
}
