package io.nvmeof.nvme;

/** Byte offsets in the Identify Namespace structure, by the specification's names, and the bits that we set. */
public final class IdentifyNamespace {
    public static final int NSZE = 0;
    public static final int NCAP = 8;
    public static final int NUSE = 16;
    public static final int NSFEAT = 24;
    public static final int NMIC = 30;
    public static final int RESCAP = 31;
    public static final int DLFEAT = 33;
    public static final int NAWUN = 34;
    public static final int NAWUPF = 36;
    public static final int NABSN = 40;
    public static final int NABSPF = 44;
    public static final int NVMCAP = 48;
    public static final int NPWG = 64;
    public static final int NPWA = 66;
    public static final int NPDG = 68;
    public static final int NPDA = 70;
    public static final int NOWS = 72;
    public static final int ANAGRPID = 92;
    public static final int NSATTR = 99;
    public static final int NGUID = 104;
    public static final int EUI64 = 120;
    public static final int LBAF0_LBADS = 130;

    public static final int NSFEAT_ATOMIC_SIZES = 1 << 1;
    public static final int NSFEAT_PREFERRED_SIZES = 1 << 4;
    public static final int NMIC_SHARED = 1;
    /** Persistence, the six types, and the bit that every controller since revision 1.3 must set. */
    public static final int RESCAP_ALL = 0xff;

    public static final int DLFEAT_READS_ZEROS = 1;
    public static final int DLFEAT_WRITE_ZEROES_DEALLOCATES = 1 << 3;
    public static final int NSATTR_WRITE_PROTECTED = 1;

    // The types of a namespace identification descriptor.
    public static final int DESCRIPTOR_EUI64 = 1;
    public static final int DESCRIPTOR_NGUID = 2;
    public static final int DESCRIPTOR_UUID = 3;
    public static final int DESCRIPTOR_COMMAND_SET = 4;

    // Offsets in the structure that is the same for every command set.
    public static final int INDEPENDENT_NMIC = 1;
    public static final int INDEPENDENT_RESCAP = 2;
    public static final int INDEPENDENT_ANAGRPID = 4;
    public static final int INDEPENDENT_NSATTR = 8;
    public static final int INDEPENDENT_NSTAT = 14;

    public static final int NSTAT_READY = 1;

    private IdentifyNamespace() {}
}
