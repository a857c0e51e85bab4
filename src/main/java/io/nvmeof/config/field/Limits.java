package io.nvmeof.config.field;

import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.TargetLimits;

/** The limits on a configuration and on the documents that carry one. */
public final class Limits {
    public static final int LISTENERS = 256;
    public static final int REFERRALS = 256;
    public static final int SUBSYSTEMS = 4096;
    public static final int NAMESPACES = 32_768;
    public static final int MAX_NSID = TargetLimits.MAX_NAMESPACE_ID;
    public static final int HOSTS = 65_536;
    public static final int HOSTS_PER_SUBSYSTEM = 4096;

    public static final int HOST_PROFILES = 16_384;

    /** Of one host, and of one subsystem. */
    public static final int HOST_GROUPS = 16;

    public static final int TOKENS = 1024;
    public static final int IOPS = 10_000_000;
    public static final long LEAST_BYTES_PER_SECOND = 64 << 10;
    public static final long BYTES_PER_SECOND = 256L << 30;

    /** The entries of all namespaces' {@code hosts} together. */
    public static final int NAMESPACE_HOSTS = 262_144;

    public static final int POOLS = 64;
    public static final int VOLUMES = 16_384;
    public static final int SNAPSHOTS = 32_768;
    public static final int SNAPSHOTS_PER_VOLUME = 256;
    public static final int VOLUMES_AT_ONE_INSTANT = 32;
    public static final int CEPH_MONITORS = 16;
    public static final int LABELS = 32;
    public static final int LABEL_BYTES = 255;

    /** Of all volumes and snapshots together, so that the whole configuration stays within a document's limits. */
    public static final int LABEL_NAMES = 512;

    public static final int ALL_LABELS_BYTES = 8 << 20;
    public static final int ANA_GROUPS = AnaState.MAX_GROUP;
    public static final int RETIRED_KEYS = 3;
    public static final int KEY_OVERLAP_SECONDS = 90 * 24 * 60 * 60;
    public static final int NQN_BYTES = ConnectData.MAX_NQN_BYTES;
    public static final int PATH_BYTES = 4095;
    public static final long BACKEND_BYTES = 1L << 60;

    /** A whole configuration, as a body or as a file. */
    public static final int DOCUMENT_BYTES = 32 << 20;

    public static final int SUBSYSTEM_BODY_BYTES = 8 << 20;
    public static final int NAMESPACE_BODY_BYTES = 1 << 20;
    public static final int OBJECT_BODY_BYTES = 64 << 10;
    public static final int DOCUMENT_DEPTH = 16;
    public static final int DOCUMENT_TOKENS = 2_000_000;

    /** The entries of all of a document's lists together, which is more than a configuration at every limit has. */
    public static final int DOCUMENT_ENTRIES = 1 << 19;

    public static final int LIST_ENTRIES = HOSTS;
    public static final int FIELD_NAMES = 1024;
    public static final int FIELD_NAME_CHARS = 256;

    /** A value, or a line of comment in YAML. */
    public static final int VALUE_CHARS = 65_536;

    private Limits() {}
}
