package io.nvmeof.csi.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.csi.api.Settings;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeStateTest {
    @TempDir
    Path folder;

    @Test
    void aSecretOfVersion1GivesTheSameId() throws IOException {
        Files.copy(Path.of("csi/src/test/resources/stored/node-v1/node-secret"), folder.resolve("node-secret"));

        assertThat(state().id())
                .hasToString("worker-1/8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
    }

    @Test
    void aNewSecretIsKeptAndOneFromANewerReleaseIsNotReplaced() throws IOException {
        assertThat(state().id()).isEqualTo(state().id());
        Path file = Files.writeString(folder.resolve("node-secret"), "2 something\n");

        assertThatThrownBy(state()::id).hasMessageContaining("from a newer release");
        assertThat(file).hasContent("2 something");
    }

    private NodeState state() {
        return new NodeState(new SmallRyeConfigBuilder()
                .withMapping(Settings.class)
                .withDefaultValues(
                        Map.of("nvmeof.csi.state-dir", folder.toString(), "nvmeof.csi.node-name", "worker-1"))
                .build()
                .getConfigMapping(Settings.class));
    }
}
