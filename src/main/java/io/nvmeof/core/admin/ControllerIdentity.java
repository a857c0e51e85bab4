package io.nvmeof.core.admin;

import static io.nvmeof.nvme.IdentifyController.ACL;
import static io.nvmeof.nvme.IdentifyController.AERL;
import static io.nvmeof.nvme.IdentifyController.ANACAP;
import static io.nvmeof.nvme.IdentifyController.ANACAP_OPTIMIZED_NON_OPTIMIZED_INACCESSIBLE;
import static io.nvmeof.nvme.IdentifyController.ANAGRPMAX;
import static io.nvmeof.nvme.IdentifyController.ANATT;
import static io.nvmeof.nvme.IdentifyController.CCTEMP;
import static io.nvmeof.nvme.IdentifyController.CMIC;
import static io.nvmeof.nvme.IdentifyController.CMIC_ANA;
import static io.nvmeof.nvme.IdentifyController.CMIC_MANY_CONTROLLERS;
import static io.nvmeof.nvme.IdentifyController.CMIC_MANY_PORTS;
import static io.nvmeof.nvme.IdentifyController.CNTLID;
import static io.nvmeof.nvme.IdentifyController.CNTRLTYPE;
import static io.nvmeof.nvme.IdentifyController.CNTRLTYPE_DISCOVERY;
import static io.nvmeof.nvme.IdentifyController.CNTRLTYPE_IO;
import static io.nvmeof.nvme.IdentifyController.CQES;
import static io.nvmeof.nvme.IdentifyController.CRDT1;
import static io.nvmeof.nvme.IdentifyController.CTRATT;
import static io.nvmeof.nvme.IdentifyController.CTRATT_128_BIT_HOST_ID;
import static io.nvmeof.nvme.IdentifyController.CTRATT_TRAFFIC_BASED_KEEP_ALIVE;
import static io.nvmeof.nvme.IdentifyController.ELPE;
import static io.nvmeof.nvme.IdentifyController.FR;
import static io.nvmeof.nvme.IdentifyController.FRMW;
import static io.nvmeof.nvme.IdentifyController.FRMW_ONE_READ_ONLY_SLOT;
import static io.nvmeof.nvme.IdentifyController.FR_BYTES;
import static io.nvmeof.nvme.IdentifyController.FUSES;
import static io.nvmeof.nvme.IdentifyController.FUSES_COMPARE_AND_WRITE;
import static io.nvmeof.nvme.IdentifyController.IOCCSZ;
import static io.nvmeof.nvme.IdentifyController.IORCSZ;
import static io.nvmeof.nvme.IdentifyController.KAS;
import static io.nvmeof.nvme.IdentifyController.LPA;
import static io.nvmeof.nvme.IdentifyController.LPA_COMMAND_EFFECTS;
import static io.nvmeof.nvme.IdentifyController.LPA_OFFSETS;
import static io.nvmeof.nvme.IdentifyController.LPA_SMART_PER_NAMESPACE;
import static io.nvmeof.nvme.IdentifyController.MAXCMD;
import static io.nvmeof.nvme.IdentifyController.MDTS;
import static io.nvmeof.nvme.IdentifyController.MN;
import static io.nvmeof.nvme.IdentifyController.MNAN;
import static io.nvmeof.nvme.IdentifyController.MN_BYTES;
import static io.nvmeof.nvme.IdentifyController.MSDBD;
import static io.nvmeof.nvme.IdentifyController.NANAGRPID;
import static io.nvmeof.nvme.IdentifyController.NN;
import static io.nvmeof.nvme.IdentifyController.NVM_WZSL;
import static io.nvmeof.nvme.IdentifyController.OAES;
import static io.nvmeof.nvme.IdentifyController.ONCS;
import static io.nvmeof.nvme.IdentifyController.ONCS_COMPARE;
import static io.nvmeof.nvme.IdentifyController.ONCS_DATASET_MANAGEMENT;
import static io.nvmeof.nvme.IdentifyController.ONCS_RESERVATIONS;
import static io.nvmeof.nvme.IdentifyController.ONCS_WRITE_ZEROES;
import static io.nvmeof.nvme.IdentifyController.SGLS;
import static io.nvmeof.nvme.IdentifyController.SGLS_IN_STREAM;
import static io.nvmeof.nvme.IdentifyController.SGLS_KEYED;
import static io.nvmeof.nvme.IdentifyController.SGLS_OFFSETS;
import static io.nvmeof.nvme.IdentifyController.SGLS_SUPPORTED;
import static io.nvmeof.nvme.IdentifyController.SN;
import static io.nvmeof.nvme.IdentifyController.SN_BYTES;
import static io.nvmeof.nvme.IdentifyController.SQES;
import static io.nvmeof.nvme.IdentifyController.SUBNQN;
import static io.nvmeof.nvme.IdentifyController.VER;
import static io.nvmeof.nvme.IdentifyController.VWC;
import static io.nvmeof.nvme.IdentifyController.VWC_NO_BROADCAST_FLUSH;
import static io.nvmeof.nvme.IdentifyController.VWC_PRESENT;
import static io.nvmeof.nvme.IdentifyController.WCTEMP;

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
        boolean anyShared =
                namespaces.all().stream().anyMatch(namespace -> namespace.spec().shared());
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
