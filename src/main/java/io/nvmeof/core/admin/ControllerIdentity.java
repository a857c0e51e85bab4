package io.nvmeof.core.admin;

import static io.nvmeof.nvme.IdentifyController.*;

import io.nvmeof.core.AsyncEvents;
import io.nvmeof.core.Controller;
import io.nvmeof.core.Temperature;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.counters.ErrorLog;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.sys.Memory;

/** What a controller says of itself. Nothing is set here that the commands do not implement. */
final class ControllerIdentity {
    /** Advice that keeps a command short on a disk that has to write its zeros. SPDK does not read it, and sends more. */
    private static final int ADVISED_WRITE_ZEROES_BYTES = 32 << 20;

    /** Linux tries a command five times more, so a namespace may be unavailable for ten seconds unnoticed. */
    private static final int RETRY_DELAY_DECISECONDS = 20;

    private static final int KEEP_ALIVE_GRANULARITY_DECISECONDS = 5;
    private static final int CAPSULE_UNIT_BYTES = 16;
    private static final int ANA_TRANSITION_SECONDS = 10;

    private ControllerIdentity() {}

    static void describe(Controller controller, String version, Struct out) {
        Subsystem subsystem = controller.subsystem();
        out.ascii(SN, SN_BYTES, subsystem.serial())
                .ascii(MN, MN_BYTES, subsystem.model())
                .ascii(FR, FR_BYTES, version)
                .utf8(SUBNQN, subsystem.nqn())
                .u16(CNTLID, controller.id())
                .u32(VER, Registers.VERSION_2_0)
                .u8(MDTS, log2Pages(TargetLimits.MAX_TRANSFER_BYTES))
                .u32(OAES, AsyncEvents.supported(controller))
                .u8(AERL, AsyncEvents.MAX_REQUESTS - 1)
                .u32(CTRATT, CTRATT_128_BIT_HOST_ID | CTRATT_TRAFFIC_BASED_KEEP_ALIVE)
                .u16(KAS, KEEP_ALIVE_GRANULARITY_DECISECONDS)
                .u16(MAXCMD, TargetLimits.MAX_QUEUE_ENTRIES)
                .u32(
                        SGLS,
                        SGLS_SUPPORTED
                                | SGLS_OFFSETS
                                | sglOfHostMemory(controller.route().transport()));
        if (controller.isDiscovery()) {
            out.u8(CNTRLTYPE, CNTRLTYPE_DISCOVERY).u8(LPA, LPA_OFFSETS);
        } else {
            describeIo(controller.namespaces(), out);
        }
    }

    private static int sglOfHostMemory(TransportType transport) {
        return switch (transport) {
            case RDMA -> SGLS_KEYED;
            case TCP -> SGLS_IN_STREAM;
        };
    }

    private static void describeIo(Namespaces namespaces, Struct out) {
        boolean anyShared = namespaces.all().stream()
                .anyMatch(namespace -> namespace.definition().shared());
        out.u8(CNTRLTYPE, CNTRLTYPE_IO)
                .u8(CMIC, CMIC_MANY_PORTS | CMIC_MANY_CONTROLLERS | CMIC_ANA)
                .u8(ANATT, ANA_TRANSITION_SECONDS)
                .u8(ANACAP, ANACAP_OPTIMIZED_NON_OPTIMIZED_INACCESSIBLE)
                .u32(ANAGRPMAX, AnaState.MAX_GROUP)
                .u32(NANAGRPID, AnaState.MAX_GROUP)
                .u32(MNAN, TargetLimits.MAX_NAMESPACE_ID)
                .u16(CRDT1, RETRY_DELAY_DECISECONDS)
                .u8(ACL, AbortCommand.MAX_OUTSTANDING - 1)
                .u8(FRMW, FRMW_ONE_READ_ONLY_SLOT)
                .u8(LPA, LPA_SMART_PER_NAMESPACE | LPA_COMMAND_EFFECTS | LPA_OFFSETS)
                .u16(WCTEMP, Temperature.WARNING_KELVINS)
                .u16(CCTEMP, Temperature.CRITICAL_KELVINS)
                .u8(ELPE, ErrorLog.ENTRIES - 1)
                .u8(SQES, exactEntrySize(Command.BYTES))
                .u8(CQES, exactEntrySize(Completion.BYTES))
                .u32(NN, TargetLimits.MAX_NAMESPACE_ID)
                .u16(ONCS, ONCS_COMPARE | ONCS_DATASET_MANAGEMENT | ONCS_WRITE_ZEROES | ONCS_RESERVATIONS)
                // ACWU stays zero, which means one block.
                .u16(FUSES, anyShared ? 0 : FUSES_COMPARE_AND_WRITE)
                .u8(VWC, VWC_PRESENT | VWC_NO_BROADCAST_FLUSH)
                .u32(IOCCSZ, (Command.BYTES + TargetLimits.IN_CAPSULE_BYTES) / CAPSULE_UNIT_BYTES)
                .u32(IORCSZ, Completion.BYTES / CAPSULE_UNIT_BYTES)
                .u8(MSDBD, 1);
    }

    static void describeNvmCommandSet(Struct out) {
        out.u8(NVM_WZSL, log2Pages(ADVISED_WRITE_ZEROES_BYTES));
    }

    private static int log2Pages(int bytes) {
        return Integer.numberOfTrailingZeros(bytes / Memory.PAGE_BYTES);
    }

    /** The largest and the smallest size, as powers of two, a nibble each. */
    private static int exactEntrySize(int bytes) {
        return Integer.numberOfTrailingZeros(bytes) * 0x11;
    }
}
