package io.nvmeof.nvme;

/** Byte offsets in the Identify Controller structure, by the specification's names, and the bits that we set. */
public final class IdentifyController {
    public static final int SN = 4;
    public static final int MN = 24;
    public static final int FR = 64;
    public static final int CMIC = 76;
    public static final int MDTS = 77;
    public static final int CNTLID = 78;
    public static final int VER = 80;
    public static final int OAES = 92;
    public static final int CTRATT = 96;
    public static final int CNTRLTYPE = 111;
    public static final int CRDT1 = 128;
    public static final int ACL = 258;
    public static final int AERL = 259;
    public static final int FRMW = 260;
    public static final int LPA = 261;
    public static final int ELPE = 262;
    public static final int WCTEMP = 266;
    public static final int CCTEMP = 268;
    public static final int KAS = 320;
    public static final int ANATT = 342;
    public static final int ANACAP = 343;
    public static final int ANAGRPMAX = 344;
    public static final int NANAGRPID = 348;
    public static final int SQES = 512;
    public static final int CQES = 513;
    public static final int MAXCMD = 514;
    public static final int NN = 516;
    public static final int ONCS = 520;
    public static final int FUSES = 522;
    public static final int VWC = 525;
    public static final int SGLS = 536;
    public static final int MNAN = 540;
    public static final int SUBNQN = 768;
    public static final int IOCCSZ = 1792;
    public static final int IORCSZ = 1796;
    public static final int MSDBD = 1803;

    public static final int SN_BYTES = 20;
    public static final int MN_BYTES = 40;
    public static final int FR_BYTES = 8;

    public static final int CMIC_MANY_PORTS = 1;
    public static final int CMIC_MANY_CONTROLLERS = 1 << 1;
    public static final int CMIC_ANA = 1 << 3;
    public static final int ANACAP_OPTIMIZED_NON_OPTIMIZED_INACCESSIBLE = 0b111;
    public static final int CTRATT_128_BIT_HOST_ID = 1;
    public static final int CTRATT_TRAFFIC_BASED_KEEP_ALIVE = 1 << 6;
    public static final int CNTRLTYPE_IO = 1;
    public static final int CNTRLTYPE_DISCOVERY = 2;
    public static final int FRMW_ONE_READ_ONLY_SLOT = 0b11;
    public static final int LPA_SMART_PER_NAMESPACE = 1;
    public static final int LPA_COMMAND_EFFECTS = 1 << 1;
    public static final int LPA_OFFSETS = 1 << 2;
    public static final int ONCS_COMPARE = 1;
    public static final int ONCS_DATASET_MANAGEMENT = 1 << 2;
    public static final int ONCS_WRITE_ZEROES = 1 << 3;
    public static final int ONCS_RESERVATIONS = 1 << 5;
    public static final int FUSES_COMPARE_AND_WRITE = 1;
    public static final int VWC_PRESENT = 1;
    public static final int VWC_NO_BROADCAST_FLUSH = 0b10 << 1;
    public static final int SGLS_SUPPORTED = 1;
    public static final int SGLS_KEYED = 1 << 2;
    public static final int SGLS_OFFSETS = 1 << 20;
    public static final int SGLS_IN_STREAM = 1 << 21;

    /** In the structure for the NVM command set: the largest Write Zeroes that is advised, as a power of two of pages. */
    public static final int NVM_WZSL = 1;

    private IdentifyController() {}
}
