package io.nvmeof.drive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.lab.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DiskWorkTest {
    @Test
    void aHungRootIsGivenUpOnAndHoldsUpNoOther() {
        Path hung = Path.of("/hung/disk");
        Path well = Path.of("/well/disk");
        DiskWork disks = new DiskWork(List.of(hung.getParent(), well.getParent()), Duration.ofMillis(50));
        CompletableFuture<String> answer = new CompletableFuture<>();
        List<Path> many = IntStream.range(0, 100)
                .mapToObj(i -> hung.resolveSibling("disk" + i))
                .toList();
        assertThatThrownBy(() -> disks.call(hung, answer::join)).hasMessageContaining("'/hung/disk' does not answer");
        assertThatThrownBy(() -> disks.forEach(many, path -> path, _ -> answer.join()))
                .hasMessageContaining("does not answer");
        assertThat(CompletableFuture.supplyAsync(() -> "read", disks.workersFor(well)))
                .succeedsWithin(Wait.DEADLINE);
        answer.complete("late");
        Wait.until("the disk is asked again")
                .ignoreExceptionsInstanceOf(ConfigException.class)
                .until(() -> disks.call(hung, () -> true));
    }
}
