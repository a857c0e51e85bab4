package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.quote;

import org.jspecify.annotations.Nullable;

/** Names a volume, or one of its snapshots. */
public record ImageKey(String volume, @Nullable String snapshot) {
    public ImageKey ofVolume() {
        return new ImageKey(volume, null);
    }

    public ObjectKey object() {
        return snapshot == null
                ? new ObjectKey(ObjectKey.Kind.VOLUME, "", volume)
                : new ObjectKey(ObjectKey.Kind.SNAPSHOT, volume, snapshot);
    }

    /** As events and changes name it. */
    public String label() {
        return snapshot == null ? volume : volume + "@" + snapshot;
    }

    @Override
    public String toString() {
        return (snapshot == null ? "" : "snapshot " + quote(snapshot) + " of ") + "volume " + quote(volume);
    }
}
