package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.DevicesH;
import io.nvmeof.bindings.LibcH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import jakarta.ws.rs.GET;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The devices that libibverbs lists: those with a node and a provider. Each {@code ibv_device} is valid until the close. */
final class VerbsDevices implements AutoCloseable {
    private static final NativeFunction GET = NativeFunction.of(
            "ibv_get_device_list", DevicesH.ibv_get_device_list$address(), DevicesH.ibv_get_device_list$descriptor());
    private static final NativeFunction FREE = NativeFunction.of(
            "ibv_free_device_list",
            DevicesH.ibv_free_device_list$address(),
            DevicesH.ibv_free_device_list$descriptor());

    private final long list;

    VerbsDevices() throws NativeException {
        list = GET.call(0);
        if (list == 0) {
            int errno = NativeFunction.errno();
            throw errno == Errno.ENOSYS
                    ? new NativeException("the kernel module ib_uverbs is not loaded", errno)
                    : Errno.failure("ibv_get_device_list", errno);
        }
    }

    List<Long> all() {
        List<Long> devices = new ArrayList<>();
        for (long entry = list; Memory.getLong(entry) != 0; entry += Long.BYTES) {
            devices.add(Memory.getLong(entry));
        }
        return devices;
    }

    /** Tries the node alone, because {@code ibv_open_device} waits 5 s for udev before it fails. */
    static Optional<String> whyNodeIsShut(long device) {
        String node = "/dev/infiniband/" + Memory.getString(device + DevicesH.ibv_device__dev_name());
        try (Arena arena = Arena.ofConfined()) {
            long path = arena.allocateFrom(node).address();
            int flags = LibcH.O_RDWR() | LibcH.O_CLOEXEC();
            Libc.close((int) Libc.syscallChecked("open", DevicesH.SYS_openat(), LibcH.AT_FDCWD(), path, flags));
            return Optional.empty();
        } catch (NativeException refusal) {
            return Optional.of(node + ": " + Errno.describe(refusal.errno()));
        }
    }

    @Override
    public void close() {
        FREE.call(list);
    }
}
