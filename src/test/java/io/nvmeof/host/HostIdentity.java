package io.nvmeof.host;

import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** Who a test host says it is. */
public record HostIdentity(String nqn, UUID id) {
    public static HostIdentity named(String name) {
        return new HostIdentity(
                "nqn.2026-01.example:" + name, UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)));
    }
}
