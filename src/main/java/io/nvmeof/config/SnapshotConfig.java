package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.spec.SnapshotSpec;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A volume's data as it was at one instant.
 *
 * @param size 0 until the pool has been asked
 * @param taken whether this target took it, and did not adopt it
 */
public record SnapshotConfig(
        String name, SortedMap<String, String> labels, long createdEpochMillis, long size, boolean taken)
        implements Owned<SnapshotConfig> {
    public static SnapshotConfig from(String name, SnapshotSpec spec, @Nullable SnapshotConfig old, Instant now) {
        Fields.matches("name", spec.name(), name);
        SortedMap<String, String> labels = Fields.labels(spec.labels());
        if (old != null) {
            return new SnapshotConfig(name, labels, old.createdEpochMillis, old.size, old.taken);
        }
        boolean existing = Boolean.TRUE.equals(spec.existing());
        long created = existing && spec.createdAt() != null ? epochMillis(spec.createdAt()) : now.toEpochMilli();
        return new SnapshotConfig(Fields.name("name", name), labels, created, 0, !existing);
    }

    private static long epochMillis(String text) {
        try {
            return Instant.parse(text).toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw invalid("createdAt", quote(text) + " must be a time such as 2026-01-31T12:00:00Z");
        }
    }

    public SnapshotConfig asFound(long epochMillis, long bytes) {
        return new SnapshotConfig(name, labels, epochMillis, bytes, taken);
    }

    @Override
    public SnapshotSpec spec() {
        return new SnapshotSpec(
                name,
                labels.isEmpty() ? null : new TreeMap<>(labels),
                true,
                Instant.ofEpochMilli(createdEpochMillis).toString());
    }

    /** No file defines a snapshot. */
    @Override
    public @Nullable String file() {
        return null;
    }

    @Override
    public SnapshotConfig withFile(@Nullable String file) {
        return this;
    }
}
