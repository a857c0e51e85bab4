package io.nvmeof.core.namespace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/** A namespace id of a subsystem, and the disk that it names now, as digests. */
public record Naming(long id, long disk) {
    static Naming of(NamespaceDefinition definition) {
        return new Naming(
                digest(definition.subsystemNqn(), definition.id()),
                digest(definition.uuid(), definition.nguid(), definition.eui64(), definition.blockBytes()));
    }

    /** Digests are stored, so this must never change. */
    public static long digest(Object... parts) {
        var text = new StringBuilder();
        for (Object part : parts) {
            text.append(part).append('\0');
        }
        UUID sum = UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8));
        return sum.getMostSignificantBits() ^ sum.getLeastSignificantBits();
    }
}
