package io.nvmeof.config;

import org.jspecify.annotations.Nullable;

/** An object that belongs either to the API or to one configuration file. */
public sealed interface Owned<T extends Owned<T>>
        permits ListenerConfig,
                ReferralConfig,
                SubsystemConfig,
                NamespaceConfig,
                HostConfig,
                HostProfile,
                TokenConfig,
                PoolConfig,
                VolumeConfig,
                SnapshotConfig {
    /** The path of the file that defines this object; null if the API made it. */
    @Nullable
    String file();

    T withFile(@Nullable String file);

    /** The object as an operator would write it, without keys. */
    Record spec();

    /** What a patch or a merge starts from. It leaves out the members, and what follows from other fields. */
    default Record ownSpec() {
        return spec();
    }
}
