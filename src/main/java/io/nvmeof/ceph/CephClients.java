package io.nvmeof.ceph;

import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.reactor.Workers;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rbd.Rados;
import io.nvmeof.sys.rbd.RbdLibrary;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One client for each of Ceph's pools, made when it is first needed and again once Ceph has fenced it. Any thread. */
public final class CephClients {
    /** An image's metadata has this while its data is being replaced, and says by which work. */
    public static final String UNFINISHED = "nvmeof.replacing";

    private static final Map<String, String> OPTIONS = Map.ofEntries(
            Map.entry("keyring", "/dev/null"),
            Map.entry("log_to_stderr", "false"),
            Map.entry("err_to_stderr", "false"),
            // It is tried ten times. No operation on data has a time-out, since one that had timed out could still
            // land.
            Map.entry("client_mount_timeout", "5"),
            Map.entry("rados_mon_op_timeout", "10"),
            // The thread that ends an open locks the image once more. With a second thread, librbd 16 can close
            // and free the image before that, and abort the process.
            Map.entry("librados_thread_count", "1"),
            Map.entry("rbd_op_threads", "1"),
            Map.entry("rbd_cache", "false"),
            Map.entry("rbd_blocklist_on_break_lock", "true"),
            // With these two, a clone outlives its snapshot and its parent, which Ceph frees with their last clone.
            Map.entry("rbd_default_clone_format", "2"),
            Map.entry("rbd_move_parent_to_trash_on_remove", "true"));

    /** A client, for as long as it is held. */
    public static final class Client implements AutoCloseable {
        private final Rados rados;
        private final AtomicInteger holders = new AtomicInteger(1);

        private Client(Rados rados) {
            this.rados = rados;
        }

        public Rados rados() {
            return rados;
        }

        /** Once for each {@link #hold}. */
        @Override
        public void close() {
            if (holders.decrementAndGet() == 0) {
                rados.close();
            }
        }
    }

    private static final class Slot {
        @Nullable
        Client client;

        boolean retired;
    }

    private final Map<PoolConfig.Ceph, Slot> slots = new ConcurrentHashMap<>();
    private final Executor closers = Workers.upTo(2, "nvmeof-ceph");

    /** May hang with the cluster. */
    public Client hold(PoolConfig.Ceph pool) {
        while (true) {
            Slot slot = slots.computeIfAbsent(pool, _ -> new Slot());
            synchronized (slot) {
                if (!slot.retired) {
                    if (slot.client != null && slot.client.rados.isFenced()) {
                        closers.execute(slot.client::close);
                        slot.client = null;
                    }
                    Client client = slot.client == null ? new Client(connect(pool)) : slot.client;
                    slot.client = client;
                    client.holders.incrementAndGet();
                    return client;
                }
            }
        }
    }

    private static Rados connect(PoolConfig.Ceph pool) {
        Map<String, String> options = new HashMap<>(OPTIONS);
        options.put("mon_host", String.join(",", pool.monitors()));
        options.put("auth_client_required", pool.key() == null ? "none" : "cephx");
        if (pool.key() != null) {
            options.put("key", pool.key());
        }
        try {
            RbdLibrary.load();
            return new Rados(pool.user(), pool.pool(), options);
        } catch (NativeException e) {
            String problem = "cannot reach Ceph's pool " + quote(pool.pool()) + " as " + quote(pool.user()) + ": "
                    + e.getMessage();
            throw e.errno() == Errno.ETIMEDOUT
                    ? ConfigException.unavailable(problem)
                    : ConfigException.invalid("ceph", problem);
        }
    }

    /** Ends each other client once it is held no more. Never hangs. */
    public void retainOnly(Pools pools) {
        slots.forEach((ceph, slot) -> {
            if (pools.byName().values().stream().noneMatch(pool -> ceph.equals(pool.ceph()))
                    && slots.remove(ceph, slot)) {
                closers.execute(() -> retire(slot));
            }
        });
    }

    private static void retire(Slot slot) {
        synchronized (slot) {
            slot.retired = true;
            if (slot.client != null) {
                slot.client.close();
            }
        }
    }
}
