package io.nvmeof.sys;

import static java.util.Objects.requireNonNull;

import io.nvmeof.bindings.DevicesH;
import io.nvmeof.bindings.LibcH;
import io.nvmeof.bindings.RdmaCmH;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Controls when librdmacm closes a device. It opens each one once for all ids, and closes it when the device has left
 * its list and the last reference goes. Each list from {@code rdma_get_devices} holds a reference to every device in
 * it, so keeping a device's latest list keeps its context valid while our resources are on it.
 */
final class DeviceContexts {
    private static final NativeFunction GET_DEVICES = NativeFunction.of(
            "rdma_get_devices", RdmaCmH.rdma_get_devices$address(), RdmaCmH.rdma_get_devices$descriptor());
    private static final NativeFunction FREE_DEVICES = NativeFunction.of(
            "rdma_free_devices", RdmaCmH.rdma_free_devices$address(), RdmaCmH.rdma_free_devices$descriptor());
    private static final NativeFunction GET_VERBS_DEVICES = NativeFunction.of(
            "ibv_get_device_list", DevicesH.ibv_get_device_list$address(), DevicesH.ibv_get_device_list$descriptor());
    private static final NativeFunction FREE_VERBS_DEVICES = NativeFunction.of(
            "ibv_free_device_list",
            DevicesH.ibv_free_device_list$address(),
            DevicesH.ibv_free_device_list$descriptor());

    private final Map<Long, Long> listByContext = new HashMap<>();
    /** Gone, but librdmacm does not know: it ignores a scan that finds no device at all. */
    private final Set<Long> goneUnnoticed = new HashSet<>();

    List<Long> list() throws NativeException {
        long list = GET_DEVICES.call(0);
        if (list == 0) {
            requireNoDevice(Errno.failure("rdma_get_devices", NativeFunction.errno()));
            goneUnnoticed.addAll(listByContext.keySet());
            return List.of();
        }
        Set<Long> lists = new HashSet<>(listByContext.values());
        lists.add(list);
        List<Long> contexts = new ArrayList<>();
        for (long entry = list; Memory.getLong(entry) != 0; entry += Long.BYTES) {
            contexts.add(Memory.getLong(entry));
            listByContext.put(contexts.getLast(), list);
        }
        lists.forEach(this::freeIfUnused);
        return contexts;
    }

    /** librdmacm says ENODEV also when it could not look, which must not pass for the removal of every device. */
    private static void requireNoDevice(NativeException failure) throws NativeException {
        long devices = GET_VERBS_DEVICES.call(0);
        if (devices == 0) {
            int errno = NativeFunction.errno();
            throw errno == Errno.ENOSYS
                    ? new NativeException("the kernel module ib_uverbs is not loaded", errno)
                    : Errno.failure("ibv_get_device_list", errno);
        }
        boolean empty = Memory.getLong(devices) == 0;
        FREE_VERBS_DEVICES.call(devices);
        if (!empty) {
            throw failure;
        }
    }

    void release(long context) {
        if (goneUnnoticed.remove(context)) {
            closeKernelFiles(context);
        }
        freeIfUnused(requireNonNull(listByContext.remove(context)));
    }

    private void freeIfUnused(long list) {
        if (!listByContext.containsValue(list)) {
            FREE_DEVICES.call(list);
        }
    }

    /**
     * librdmacm would keep the machine's last device open until another comes, and the kernel's removal would wait that
     * long. Closing the context behind its back would have it closed twice. So put /dev/null under its descriptors: the
     * kernel sees the device closed, and the library later closes descriptors that are still its own.
     */
    private static void closeKernelFiles(long context) {
        try (Arena arena = Arena.ofConfined()) {
            long path = arena.allocateFrom("/dev/null").address();
            int flags = LibcH.O_RDWR() | LibcH.O_CLOEXEC();
            int nothing = (int) Libc.syscallChecked("open", DevicesH.SYS_openat(), LibcH.AT_FDCWD(), path, flags);
            for (int field : List.of(DevicesH.ibv_context__async_fd(), DevicesH.ibv_context__cmd_fd())) {
                Libc.syscall(DevicesH.SYS_dup3(), nothing, Memory.getInt(context + field), LibcH.O_CLOEXEC());
            }
            Libc.close(nothing);
        } catch (NativeException e) {
            throw new IllegalStateException("a removed RDMA device cannot be closed", e);
        }
    }
}
