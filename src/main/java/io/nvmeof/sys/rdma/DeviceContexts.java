package io.nvmeof.sys.rdma;

import static java.util.Objects.requireNonNull;

import io.nvmeof.bindings.DevicesH;
import io.nvmeof.bindings.LibcH;
import io.nvmeof.bindings.RdmaCmH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

    /** The open devices' contexts, and the rest. */
    record Listing(List<Long> contexts, List<UnopenedDevice> unopened) {}

    private final Map<Long, Long> listByContext = new HashMap<>();
    /** Gone, but librdmacm does not know: it ignores a scan that finds no device at all. */
    private final Set<Long> goneUnnoticed = new HashSet<>();

    /** The context of each {@code ibv_device} in librdmacm's latest list. */
    private Map<Long, Long> open = Map.of();
    /** Those that it left out. It keeps their addresses from being used again until it is next asked. */
    private Set<Long> givenUp = Set.of();

    /**
     * librdmacm tries each device once, and after a failure ignores it for as long as it exists. So while a node cannot
     * be opened, librdmacm is asked only if another device has come or gone.
     */
    Listing list() throws NativeException {
        try (var verbs = new VerbsDevices()) {
            List<Long> devices = verbs.all();
            List<Long> unopened = new ArrayList<>(devices);
            unopened.removeAll(open.keySet());
            Map<Long, String> shut = new HashMap<>();
            unopened.forEach(device -> VerbsDevices.whyNodeIsShut(device).ifPresent(why -> shut.put(device, why)));
            Set<Long> usable = new HashSet<>(devices);
            usable.removeAll(shut.keySet());
            usable.removeAll(givenUp);
            if (shut.isEmpty() || !usable.equals(open.keySet())) {
                open = askConnectionManager();
                unopened.removeAll(open.keySet());
                givenUp = Set.copyOf(unopened);
            }
            return new Listing(
                    List.copyOf(open.values()),
                    unopened.stream()
                            .map(device ->
                                    DeviceQueries.describeUnopened(device, explain(shut.get(device)), RdmaSysfs.SYSTEM))
                            .toList());
        }
    }

    private static String explain(@Nullable String whyShut) {
        return whyShut == null
                ? "could not be opened once, and librdmacm does not try again; restart the target or add the device again"
                : "cannot be opened (" + whyShut + "); let the process read and write that node";
    }

    private Map<Long, Long> askConnectionManager() throws NativeException {
        long list = GET_DEVICES.call(0);
        if (list == 0) {
            requireNoDevice(Errno.failure("rdma_get_devices", NativeFunction.errno()));
            goneUnnoticed.addAll(listByContext.keySet());
            return Map.of();
        }
        Set<Long> lists = new HashSet<>(listByContext.values());
        lists.add(list);
        Map<Long, Long> contexts = new LinkedHashMap<>();
        for (long entry = list; Memory.getLong(entry) != 0; entry += Long.BYTES) {
            long context = Memory.getLong(entry);
            contexts.put(Memory.getLong(context + DevicesH.ibv_context__device()), context);
            listByContext.put(context, list);
        }
        lists.forEach(this::freeIfUnused);
        return contexts;
    }

    /** librdmacm says ENODEV also when it could not look, which must not pass for the removal of every device. */
    private static void requireNoDevice(NativeException failure) throws NativeException {
        try (var verbs = new VerbsDevices()) {
            if (!verbs.all().isEmpty()) {
                throw failure;
            }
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
