package io.nvmeof.core.admin;

import io.nvmeof.core.AsyncEvents;
import io.nvmeof.core.CommandSet;
import io.nvmeof.core.Controller;
import io.nvmeof.core.Handler;
import io.nvmeof.core.Temperature;
import io.nvmeof.core.counters.IoCounters;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.nvme.IdentifyController;
import io.nvmeof.nvme.Struct;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the small log pages. */
final class LogPages {
    /** The size of a page that has a dword for each of 256 identifiers. */
    static final int LIST_BYTES = 1024;

    private static final int SMART_DATA_UNIT_BYTES = 512 * 1000;
    private static final int SMART_PAST_TEMPERATURE_THRESHOLD = 1 << 1;
    private static final int SMART_RELIABILITY_DEGRADED = 1 << 2;
    private static final int EFFECT_SUPPORTED = 1;
    private static final int EFFECT_CHANGES_BLOCKS = 1 << 1;

    private LogPages() {}

    static Struct supportedPages(Set<Integer> ids) {
        Struct page = Struct.allocate(LIST_BYTES);
        ids.forEach(id -> page.u32(id * Integer.BYTES, EFFECT_SUPPORTED));
        return page;
    }

    /** It lists the NVMe-MI commands that are supported, which are none. */
    static Struct managementCommandEffects() {
        return Struct.allocate(4096);
    }

    /** The counts run from the start of the process. */
    static Struct smart(Controller controller, List<Namespace> namespaces, Duration uptime) {
        var sum = new IoCounters();
        namespaces.forEach(namespace -> sum.add(namespace.counters()));
        boolean degraded =
                namespaces.stream().map(Namespace::store).anyMatch(store -> store != null && store.syncFailed());
        boolean pastThreshold = controller.features().temperature().isPastThreshold();
        return Struct.allocate(512)
                .u8(
                        0,
                        (degraded ? SMART_RELIABILITY_DEGRADED : 0)
                                | (pastThreshold ? SMART_PAST_TEMPERATURE_THRESHOLD : 0))
                .u16(1, Temperature.NOMINAL_KELVINS)
                .u8(3, /* available spare, in percent */ 100)
                .u64(32, Math.ceilDiv(sum.bytes(IoKind.READ), SMART_DATA_UNIT_BYTES))
                .u64(48, Math.ceilDiv(sum.bytes(IoKind.WRITE), SMART_DATA_UNIT_BYTES))
                .u64(64, sum.commands(IoKind.READ))
                .u64(80, sum.commands(IoKind.WRITE))
                .u64(128, uptime.toHours())
                .u64(
                        160,
                        Arrays.stream(IoKind.values())
                                .mapToLong(sum::mediaErrors)
                                .sum())
                .u64(176, controller.errorLog().count());
    }

    static Struct firmwareSlots(String version) {
        return Struct.allocate(512).u8(0, /* the active slot */ 1).ascii(8, IdentifyController.FR_BYTES, version);
    }

    static Struct changedNamespaces(Controller controller) {
        Struct page = Struct.allocate(AsyncEvents.MAX_CHANGED_NAMESPACES * Integer.BYTES);
        List<Integer> ids = controller.asyncEvents().changedNamespaces();
        for (int i = 0; i < ids.size(); i++) {
            page.u32(i * Integer.BYTES, ids.get(i));
        }
        return page;
    }

    static Struct commandEffects(Controller controller) {
        CommandSet.All commands = controller.target().commands();
        Struct page = Struct.allocate(4096);
        for (int opcode = 0; opcode < CommandSet.OPCODES; opcode++) {
            page.u32(
                    opcode * Integer.BYTES, effects(commands.adminOf(controller).find(opcode)));
            page.u32(
                    (CommandSet.OPCODES + opcode) * Integer.BYTES,
                    effects(commands.nvm().find(opcode)));
        }
        return page;
    }

    private static int effects(@Nullable Handler handler) {
        if (handler == null) {
            return 0;
        }
        return EFFECT_SUPPORTED | (handler.effect().changesBlocks() ? EFFECT_CHANGES_BLOCKS : 0);
    }
}
