package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A host that may connect to a subsystem.
 *
 * @param authRequired true with a key; true without one keeps the host out until it is given one
 * @param keyOverlapSeconds how long a key that is replaced still works; null for the default
 * @param hash null to take what the host offers
 * @param group likewise
 */
public record HostConfig(
        String hostNqn,
        boolean authRequired,
        HostKeys keys,
        @Nullable Integer keyOverlapSeconds,
        @Nullable DhchapHash hash,
        @Nullable DhchapGroup group,
        @Nullable String file)
        implements Owned<HostConfig> {
    private static final int DEFAULT_KEY_OVERLAP_SECONDS = 24 * 60 * 60;

    public static HostConfig from(
            String hostNqn, HostSpec spec, @Nullable HostConfig old, Instant now, @Nullable String file) {
        Fields.matches("hostNqn", spec.hostNqn(), hostNqn);
        int overlap = Fields.inRange(
                "keyOverlapSeconds",
                requireNonNullElse(spec.keyOverlapSeconds(), DEFAULT_KEY_OVERLAP_SECONDS),
                0,
                Limits.KEY_OVERLAP_SECONDS);
        HostKeys keys = (old == null ? HostKeys.NONE : old.keys).edited(spec, Duration.ofSeconds(overlap), now);
        boolean stillRequired = old != null && old.authRequired && spec.dhchapKey() == null;
        boolean required = keys.host() != null || requireNonNullElse(spec.authRequired(), stillRequired);
        if (!required && spec.dhchapControllerKey() != null && keys.controller() != null) {
            throw invalid("dhchapControllerKey", "is of use only beside a dhchapKey");
        }
        return new HostConfig(
                Fields.nqn("hostNqn", hostNqn),
                required,
                keys,
                spec.keyOverlapSeconds(),
                spec.dhchapHash() == null ? null : hash("dhchapHash", spec.dhchapHash()),
                spec.dhchapGroup() == null ? null : group("dhchapGroup", spec.dhchapGroup()),
                file);
    }

    /** Also takes nvmet's {@code hmac(sha256)}. */
    public static DhchapHash hash(String field, String text) {
        return Fields.choice(field, text.replaceFirst("(?i)^hmac\\((.*)\\)$", "$1"), DhchapHash.class);
    }

    public static DhchapGroup group(String field, String text) {
        return text.equalsIgnoreCase("none") ? DhchapGroup.NULL : Fields.choice(field, text, DhchapGroup.class);
    }

    @Override
    public HostSpec spec() {
        return spec(authRequired);
    }

    /** {@code authRequired} follows the key, unless an edit names it. */
    @Override
    public HostSpec ownSpec() {
        return spec(null);
    }

    private HostSpec spec(@Nullable Boolean required) {
        return new HostSpec(
                hostNqn,
                null,
                null,
                required,
                keyOverlapSeconds,
                hash == null ? null : Fields.label(hash),
                group == null ? null : Fields.label(group));
    }

    public HostConfig recalledFor(HostSpec spec) {
        return withKeys(keys.recalledFor(spec));
    }

    public HostConfig withoutExpiredKeys(Instant now) {
        return withKeys(keys.withoutExpired(now));
    }

    public HostConfig withKeys(HostKeys newKeys) {
        return new HostConfig(hostNqn, authRequired, newKeys, keyOverlapSeconds, hash, group, file);
    }

    @Override
    public HostConfig withFile(@Nullable String newFile) {
        return new HostConfig(hostNqn, authRequired, keys, keyOverlapSeconds, hash, group, newFile);
    }
}
