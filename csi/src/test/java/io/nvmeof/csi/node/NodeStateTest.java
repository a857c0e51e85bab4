package io.nvmeof.csi.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.csi.api.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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

    private record Stated(
            Path socket,
            Optional<List<String>> targets,
            String service,
            Path tokenFile,
            Optional<Path> caFile,
            Optional<String> nodeName,
            Optional<String> zone,
            Path stateDir)
            implements Settings {}

    private NodeState state() {
        return new NodeState(new Stated(
                folder,
                Optional.empty(),
                "",
                folder,
                Optional.empty(),
                Optional.of("worker-1"),
                Optional.empty(),
                folder));
    }
}
