package io.nvmeof.auth;

import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import io.nvmeof.nvme.DhchapKey;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one host must prove itself to one subsystem.
 *
 * @param keys any of which lets it in; with none, as after a restore without them, it is refused
 * @param hash the one that the host must offer, or null to take what it offers
 * @param group likewise
 */
public record Credentials(
        List<Keys> keys,
        @Nullable DhchapHash hash,
        @Nullable DhchapGroup group) {
    /**
     * A host's key, and the controller key that a host with that key expects.
     *
     * @param until when the overlap ends, for keys that a rotation has replaced
     */
    public record Keys(
            DhchapKey host,
            @Nullable DhchapKey controller,
            @Nullable Instant until) {}

    public Credentials {
        keys = List.copyOf(keys);
    }

    List<Keys> validAt(Instant time) {
        return keys.stream()
                .filter(each -> each.until() == null || time.isBefore(each.until()))
                .toList();
    }
}
