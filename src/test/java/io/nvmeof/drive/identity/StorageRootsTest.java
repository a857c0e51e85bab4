package io.nvmeof.drive.identity;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class StorageRootsTest {
    @Test
    void anInodeIsReservedOnlyWhileOneOfTheTargetsFilesHasIt(@TempDir Path folder) throws IOException {
        Path root = folder.toRealPath();
        Path own = Files.createFile(root.resolve("config.json"));
        Path volume = Files.createLink(root.resolve("volume"), own);
        StorageRoots.View view = new StorageRoots(List.of(root), Path.of("/nowhere"), List.of(own)).view();
        assertThat(view.isReserved(volume)).isTrue();

        Files.delete(own);
        Files.createFile(own);

        assertThat(view.isReserved(volume)).isFalse();
        assertThat(view.isReserved(own)).isTrue();
    }
}
