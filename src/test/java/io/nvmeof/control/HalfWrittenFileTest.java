package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HalfWrittenFileTest {
    @Test
    void aFileThatIsChangedInPlaceIsNotReadBeforeItIsStill(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("config.json"), "{}");
        RigNode node = new RigNode(folder.resolve("state"), List.of(), file);
        try {
            Files.writeString(file, "{\"listeners\": [");
            node.pollFileOnce();
            node.pollFileOnce();
            assertThat(node.fileProblem()).isEmpty();

            node.readFile();
            assertThat(node.fileProblem()).get().asString().contains("not valid JSON");
        } finally {
            node.crash();
        }
    }
}
