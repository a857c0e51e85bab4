package io.nvmeof.deploy;

import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The release that {@code pom.xml} names. */
public final class Release {
    static final String VERSION = Pattern.compile("<version>(.*)</version>")
            .matcher(TextFiles.read(Path.of("pom.xml")))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);

    public static final Path TARBALL =
            Path.of("target/nvmeof-target-" + VERSION + ".tar.gz").toAbsolutePath();

    private Release() {}
}
