package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;

import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.KeySpec;
import io.nvmeof.nvme.DhchapKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A host's DH-HMAC-CHAP keys, each as {@code DHHC-1:...}.
 *
 * @param retired host keys that were replaced, newest first
 */
public record HostKeys(@Nullable String host, @Nullable String controller, List<Retired> retired) {
    public static final HostKeys NONE = new HostKeys(null, null, List.of());

    /**
     * A host that has not been given its new key has not been given a new controller key either, so the two stay a pair.
     *
     * @param expiresEpochSecond when the pair stops working
     */
    public record Retired(String host, @Nullable String controller, long expiresEpochSecond) {
        public Instant expires() {
            return Instant.ofEpochSecond(expiresEpochSecond);
        }

        @Override
        public String toString() {
            return "(keys until " + expires() + ")";
        }
    }

    public HostKeys {
        retired = List.copyOf(retired);
    }

    /** The keys after an edit. An overlap that has begun ends sooner if the edit states a shorter one, but never later. */
    HostKeys edited(HostSpec spec, Duration overlap, Instant now) {
        String newHost = edited("dhchapKey", spec.dhchapKey(), host);
        String newController = edited("dhchapControllerKey", spec.dhchapControllerKey(), controller);
        long latest = now.plus(overlap).getEpochSecond();
        List<Retired> kept = new ArrayList<>();
        if (newHost != null && !overlap.isZero()) {
            if (host != null) {
                kept.add(new Retired(host, controller, latest));
            }
            long cap = spec.keyOverlapSeconds() == null ? Long.MAX_VALUE : latest;
            retired.forEach(
                    old -> kept.add(new Retired(old.host, old.controller, Math.min(old.expiresEpochSecond, cap))));
            kept.removeIf(old -> old.host.equals(newHost));
            if (!newHost.equals(host)) {
                kept.removeIf(old -> !old.expires().isAfter(now));
            }
        }
        if (kept.size() > Limits.RETIRED_KEYS) {
            throw conflict(Limits.RETIRED_KEYS + " earlier keys of this host still work, the oldest until "
                    + kept.getLast().expires() + "; wait, or end them with keyOverlapSeconds 0");
        }
        return newHost == null && newController == null ? NONE : new HostKeys(newHost, newController, kept);
    }

    /** The keys of a host that returns. It may have been dropped because its key leaked, so a new key has no overlap. */
    HostKeys recalledFor(HostSpec spec) {
        return Objects.equals(edited("dhchapKey", spec.dhchapKey(), host), host)
                ? this
                : new HostKeys(null, controller, List.of());
    }

    public boolean hasExpired(Instant now) {
        return !retired.isEmpty()
                && retired.stream().anyMatch(old -> !old.expires().isAfter(now));
    }

    HostKeys withoutExpired(Instant now) {
        return new HostKeys(
                host,
                controller,
                retired.stream().filter(old -> old.expires().isAfter(now)).toList());
    }

    private static @Nullable String edited(String field, @Nullable KeySpec spec, @Nullable String old) {
        if (spec == null) {
            return old;
        }
        return spec.text() == null ? null : checked(field, spec.text());
    }

    /** Returns the key in its canonical form. */
    public static String checked(String field, String key) {
        if (key.isEmpty()) {
            throw invalid(field, "is blank; write null to remove the key, or leave the field out to keep it");
        }
        if (Character.getType(key.charAt(0)) == Character.INITIAL_QUOTE_PUNCTUATION) {
            throw invalid(field, "is in curly quotes; use straight ones");
        }
        try {
            return DhchapKey.parse(key).reveal();
        } catch (IllegalArgumentException e) {
            throw invalid(field, "the key " + e.getMessage());
        }
    }

    @Override
    public String toString() {
        return host == null ? "(no key)" : "(keys)";
    }
}
