package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.field.Secrets;
import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.PoolSpec;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where volumes are kept: a folder, or a pool of Ceph's.
 *
 * @param overcommit how many times its capacity its volumes' sizes may add up to; null for the default
 * @param maxVolumeSize null for the default
 */
public record PoolConfig(
        String name,
        @Nullable String path,
        @Nullable Ceph ceph,
        @Nullable BigDecimal overcommit,
        @Nullable Long maxVolumeSize,
        @Nullable String file)
        implements Owned<PoolConfig> {
    public static final String DEFAULT = "default";

    /** @param key null for a cluster without authentication */
    public record Ceph(
            List<String> monitors,
            String pool,
            String user,
            @Nullable String key) {
        /** A host and a port, as {@code mon_host} takes them. Anything else there could smuggle in another entry. */
        private static final Pattern MONITOR =
                Pattern.compile("(v[12]:)?([A-Za-z0-9._-]{1,253}|\\[[0-9A-Fa-f:.]{2,45}])(:\\d{1,5})?");

        static Ceph from(PoolSpec.Ceph spec, @Nullable Ceph old) {
            List<String> monitors = Fields.required(
                    "ceph.monitors",
                    Fields.names("ceph.monitors", spec.monitors(), Limits.CEPH_MONITORS, Ceph::monitor));
            if (monitors.isEmpty()) {
                throw invalid("ceph.monitors", "must name at least one");
            }
            String user = Fields.required("ceph.user", spec.user()).replaceFirst("^client\\.", "");
            String key = spec.key() != null ? spec.key().text() : old == null ? null : old.key;
            if (key != null && !key.matches(Secrets.CEPH_KEY)) {
                throw invalid("ceph.key", "must be the 40 characters that 'ceph auth get-key' prints");
            }
            return new Ceph(
                    monitors,
                    Fields.name("ceph.pool", Fields.required("ceph.pool", spec.pool())),
                    Fields.name("ceph.user", user),
                    key);
        }

        private static String monitor(String field, String text) {
            if (!MONITOR.matcher(text).matches()) {
                throw invalid(field, quote(text) + " must be one host, with or without a port, such as 10.0.0.1:6789");
            }
            return text;
        }

        @Override
        public String toString() {
            return pool + " at " + monitors;
        }
    }

    public static PoolConfig from(String name, PoolSpec spec, @Nullable PoolConfig old, @Nullable String file) {
        Fields.matches("name", spec.name(), name);
        String path = spec.path() == null ? null : Fields.path("path", spec.path());
        if (name.equals(DEFAULT)) {
            if (old == null || spec.ceph() != null || (path != null && !path.equals(old.path))) {
                throw invalid(
                        "path", "the default pool is the state folder's 'volumes'; give another pool another name");
            }
            path = old.path;
        } else if ((path == null) == (spec.ceph() == null)) {
            throw invalid("path", "a pool has either a path or a ceph");
        }
        Secrets.refuseIn("path", String.valueOf(path));
        if (spec.overcommit() != null && spec.overcommit().signum() <= 0) {
            throw invalid("overcommit", "must be more than 0");
        }
        return new PoolConfig(
                Fields.name("name", name),
                path,
                spec.ceph() == null ? null : Ceph.from(spec.ceph(), old == null ? null : old.ceph),
                spec.overcommit(),
                spec.maxVolumeSize() == null ? null : spec.maxVolumeSize().bytes(),
                file);
    }

    /** What a call to the pool may hang with, and what its volumes' paths start with. It is relative for Ceph. */
    public Path place() {
        return Path.of(path != null ? path : "ceph:" + name);
    }

    /** Whether a document that leaves it out says the same. */
    boolean goesWithoutSaying() {
        return name.equals(DEFAULT) && overcommit == null && maxVolumeSize == null;
    }

    /** The default pool's path is no part of it, since it differs from node to node. */
    @Override
    public PoolSpec spec() {
        return new PoolSpec(
                name,
                name.equals(DEFAULT) ? null : path,
                ceph == null ? null : new PoolSpec.Ceph(ceph.monitors, ceph.pool, ceph.user, null),
                overcommit,
                maxVolumeSize == null ? null : new BackendSpec.Size(maxVolumeSize));
    }

    @Override
    public PoolConfig withFile(@Nullable String newFile) {
        return new PoolConfig(name, path, ceph, overcommit, maxVolumeSize, newFile);
    }
}
