package io.nvmeof.config;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.field.Rates;
import io.nvmeof.config.spec.NamespaceSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A disk that a subsystem offers.
 *
 * @param blockSize null for a device that has never been opened, since the device has a say
 * @param shared whether another target may write to the backend too
 * @param hosts the NQNs of those that see it, sorted; null means every host of the subsystem
 */
public record NamespaceConfig(
        int nsid,
        BackendConfig backend,
        @Nullable Integer blockSize,
        Identifiers identifiers,
        boolean readOnly,
        boolean enabled,
        int anaGroup,
        boolean shared,
        @Nullable List<String> hosts,
        @Nullable Rates limits,
        @Nullable String file)
        implements Owned<NamespaceConfig> {

    public static final int MIN_BLOCK_SIZE = 512;
    public static final int MAX_BLOCK_SIZE = 4096;
    public static final int DEFAULT_ANA_GROUP = 1;

    public static NamespaceConfig from(
            int nsid, NamespaceSpec spec, @Nullable NamespaceConfig old, Pools pools, @Nullable String file) {
        Fields.matches("nsid", spec.nsid(), nsid);
        Fields.inRange("nsid", nsid, 1, Limits.MAX_NSID);
        boolean named = spec.uuid() != null || spec.nguid() != null || spec.eui64() != null;
        BackendConfig backend = BackendConfig.from(
                Fields.required("backend", spec.backend()), old == null ? null : old.backend, named, pools);
        Integer blockSize = spec.blockSize() == null && old != null ? old.blockSize : spec.blockSize();
        if (backend instanceof BackendConfig.Volume volume) {
            blockSize = blockSizeOf(pools.volume(volume.volume()), spec.blockSize());
        } else if (blockSize == null && !(backend instanceof BackendConfig.Device)) {
            blockSize = MIN_BLOCK_SIZE;
        }
        if (blockSize != null) {
            checkBlockSize(blockSize, "backend.size", backend.size());
        }
        return new NamespaceConfig(
                nsid,
                backend,
                blockSize,
                Identifiers.from(spec, old == null ? null : old.identifiers),
                Boolean.TRUE.equals(spec.readOnly()),
                !Boolean.FALSE.equals(spec.enabled()),
                Fields.inRange(
                        "anaGroup", requireNonNullElse(spec.anaGroup(), DEFAULT_ANA_GROUP), 1, Limits.ANA_GROUPS),
                Boolean.TRUE.equals(spec.shared()),
                Fields.names("hosts", spec.hosts(), Limits.HOSTS_PER_SUBSYSTEM, Fields::nqn),
                Rates.from(spec.limits()),
                file);
    }

    private static int blockSizeOf(VolumeConfig volume, @Nullable Integer stated) {
        if (stated != null && stated != volume.blockSize()) {
            throw ConfigException.invalid(
                    "blockSize", "must be that of " + volume.key() + ", " + volume.blockSize() + ", or be left out");
        }
        return volume.blockSize();
    }

    static void checkBlockSize(int blockSize, String sizeField, @Nullable Long size) {
        if (blockSize < MIN_BLOCK_SIZE || blockSize > MAX_BLOCK_SIZE || Integer.bitCount(blockSize) != 1) {
            throw ConfigException.invalid("blockSize", "must be 512, 1024, 2048 or 4096, not " + blockSize);
        }
        if (size != null && size < blockSize) {
            throw ConfigException.invalid(sizeField, "must hold at least one block of " + blockSize + " bytes");
        }
    }

    /** Among the hosts that its subsystem lets in. */
    public boolean shows(String hostNqn) {
        return hosts == null || hosts.contains(hostNqn);
    }

    public NamespaceConfig disabled() {
        return new NamespaceConfig(
                nsid, backend, blockSize, identifiers, readOnly, false, anaGroup, shared, hosts, limits, file);
    }

    public NamespaceConfig withBackend(BackendConfig newBackend) {
        return withStorage(newBackend, blockSize, identifiers);
    }

    /** The same namespace, with what was learned from its storage. */
    public NamespaceConfig withStorage(
            BackendConfig newBackend, @Nullable Integer newBlockSize, Identifiers newIdentifiers) {
        return new NamespaceConfig(
                nsid,
                newBackend,
                newBlockSize,
                newIdentifiers,
                readOnly,
                enabled,
                anaGroup,
                shared,
                hosts,
                limits,
                file);
    }

    @Override
    public NamespaceSpec spec() {
        String eui64 = identifiers.eui64().equals(Identifiers.NO_EUI64) ? null : identifiers.eui64();
        return new NamespaceSpec(
                nsid,
                backend.spec(),
                blockSize,
                identifiers.uuid(),
                identifiers.nguid(),
                eui64,
                readOnly,
                enabled,
                anaGroup,
                shared,
                hosts,
                Rates.specOf(limits));
    }

    @Override
    public NamespaceConfig withFile(@Nullable String newFile) {
        return new NamespaceConfig(
                nsid, backend, blockSize, identifiers, readOnly, enabled, anaGroup, shared, hosts, limits, newFile);
    }
}
