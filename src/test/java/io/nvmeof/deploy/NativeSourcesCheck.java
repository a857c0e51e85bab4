package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** What the first stage of {@code Dockerfile.native} hands to the compiler, as {@code lab/build-image} left it. */
class NativeSourcesCheck {
    private static final Path SOURCES = Path.of("target/image/native/rootfs/source/target/native-sources");
    private static final String RUNNER = "nvmeof-target-" + Release.VERSION + "-runner";

    @Test
    void theArgumentsNameTheExecutableThatTheNextStageTakes() {
        String arguments = TextFiles.read(SOURCES.resolve("native-image.args"));

        assertThat(arguments.strip().split("\\s+"))
                .contains(RUNNER)
                .containsSequence("-jar", RUNNER + ".jar")
                .doesNotContain("-H:-ForeignAPISupport");
    }

    @Test
    void theJarHoldsTheBindingsAndTheirMetadata() throws IOException {
        try (ZipFile jar = new ZipFile(SOURCES.resolve(RUNNER + ".jar").toFile())) {
            assertThat(jar.stream().map(ZipEntry::getName))
                    .contains(
                            "io/nvmeof/bindings/VerbsH.class",
                            NativeMetadataTest.FOLDER + "reachability-metadata.json",
                            NativeMetadataTest.FOLDER + "native-image.properties");
        }
    }
}
