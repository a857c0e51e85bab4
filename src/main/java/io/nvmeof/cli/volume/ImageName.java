package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import org.jspecify.annotations.Nullable;

/** A volume, or one of its snapshots, as {@code NAME@SNAPSHOT}. */
record ImageName(String volume, @Nullable String snapshot) {
    static ImageName parse(String text) {
        int at = text.indexOf('@');
        return at < 0 ? new ImageName(text, null) : new ImageName(text.substring(0, at), text.substring(at + 1));
    }

    String path() {
        return snapshot == null
                ? Client.path("volumes", volume)
                : Client.path("volumes", volume, "snapshots", snapshot);
    }

    Node asSource() {
        return Node.object().with("volume", volume).with("snapshot", snapshot);
    }

    @Override
    public String toString() {
        return snapshot == null ? volume : volume + "@" + snapshot;
    }
}
