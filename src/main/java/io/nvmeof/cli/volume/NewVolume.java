package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Node;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for a volume that a command makes. */
public final class NewVolume {
    @Option(names = "--size", description = "Such as 10GiB.")
    @Nullable
    String size;

    @Option(names = "--pool", description = "The pool to make it in.")
    @Nullable
    String pool;

    @Option(names = "--block-size", paramLabel = "BYTES", description = "512 by default, or 4096.")
    @Nullable
    Integer blockSize;

    @Option(
            names = "--raw",
            description = "Take a file as a raw image although it starts like qcow2 or another format.")
    boolean raw;

    Node spec() {
        return Node.object().with("size", size).with("pool", pool).with("blockSize", blockSize);
    }
}
