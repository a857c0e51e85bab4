package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool as an operator writes it. */
@JsonIgnoreProperties("status")
public record PoolSpec(
        @Nullable String name,
        @Nullable String path,
        @Nullable Ceph ceph,
        @Nullable BigDecimal overcommit,
        BackendSpec.@Nullable Size maxVolumeSize) {
    public record Ceph(
            @Nullable List<String> monitors,
            @Nullable String pool,
            @Nullable String user,
            @Nullable KeySpec key) {}

    public @Nullable KeySpec key() {
        return ceph == null ? null : ceph.key;
    }

    public PoolSpec withKey(@Nullable KeySpec key) {
        return ceph == null
                ? this
                : new PoolSpec(
                        name, path, new Ceph(ceph.monitors, ceph.pool, ceph.user, key), overcommit, maxVolumeSize);
    }
}
