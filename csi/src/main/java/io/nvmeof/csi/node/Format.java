package io.nvmeof.csi.node;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * How far this node has come with formatting a volume, as two files that outlast a crash.
 *
 * @param wasBlank when it was published, which is all that the controller can tell
 */
record Format(Path begun, Path done, boolean wasBlank) {
    boolean isDue() {
        return wasBlank && Files.notExists(done);
    }

    boolean isUnfinished() {
        return Files.exists(begun);
    }

    void begin() throws IOException {
        Files.write(begun, new byte[0]);
        NodeState.sync(requireNonNull(begun.getParent()));
    }

    void finish() throws IOException {
        Files.move(begun, done, StandardCopyOption.ATOMIC_MOVE);
        NodeState.sync(requireNonNull(done.getParent()));
    }
}
