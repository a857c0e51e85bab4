package io.nvmeof.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.app.Settings.Resources;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.reactor.BufferPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private static final Resources SERVER = new Resources(32, 64L << 30);

    private static Settings read(Map<String, String> environment, Resources resources) {
        return Settings.read(name -> Optional.ofNullable(environment.get(name)), resources);
    }

    @Test
    void theDefaultsFollowTheContainersLimits() {
        Settings large = read(Map.of(), SERVER);
        assertThat(large.storageRoots()).containsExactly(Path.of("/var/lib/nvmeof-target/volumes"));
        assertThat(large.reactors().count()).isEqualTo(8);
        assertThat(large.reactors().poolBytes()).isEqualTo(8 * BufferPool.AMPLE_SHARED_BYTES);
        Settings pod = read(Map.of(), new Resources(32, 2L << 30));
        assertThat(pod.reactors().count()).isEqualTo(4);
        assertThat(pod.reactors().poolBytes()).isEqualTo(4 * BufferPool.AMPLE_SHARED_BYTES);
        Settings small = read(Map.of(), new Resources(32, 128 << 20));
        assertThat(small.reactors().count()).isOne();
        assertThat(small.reactors().poolBytes()).isEqualTo(32 << 20);
        assertThat(small.queues().maxQueues()).isEqualTo(128);
        assertThat(small.queues().maxQueuesPerHost()).isEqualTo(96);
    }

    @Test
    void aHostGetsThreeQuartersOfAStatedTotalOfQueues() {
        assertThat(read(Map.of("NVMEOF_MAX_QUEUES", "256"), SERVER).queues().maxQueuesPerHost())
                .isEqualTo(192);
    }

    @Test
    void paddingAndBlanksMakeNoDifferenceAndTheTokenIsNotShown() {
        Settings settings = read(
                Map.of(
                        "NVMEOF_STORAGE_ROOTS",
                        " /a/ ,, /b,/a\r",
                        "NVMEOF_REACTOR_CPUS",
                        "2-4, 8",
                        "NVMEOF_REACTORS",
                        "",
                        "NVMEOF_BUSY_POLL",
                        "2 MS",
                        "NVMEOF_API_TOKEN",
                        "secret\n"),
                SERVER);
        assertThat(settings.storageRoots()).containsExactly(Path.of("/a"), Path.of("/b"));
        assertThat(settings.reactors().cpus()).containsExactly(2, 3, 4, 8);
        assertThat(settings.reactors().count()).isEqualTo(4);
        assertThat(settings.reactors().busyPoll()).isEqualTo(Duration.ofMillis(2));
        assertThat(settings.apiToken()).contains("secret");
        assertThat(settings.toString()).doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource({
        "NVMEOF_REACTORS,0",
        "NVMEOF_REACTORS,many",
        "NVMEOF_REACTOR_CPUS,5-2",
        "NVMEOF_REACTOR_CPUS,-1",
        "NVMEOF_BUSY_POLL,50",
        "NVMEOF_BUFFER_POOL_SIZE,1MiB",
        "NVMEOF_BUFFER_POOL_SIZE,1TiB",
        "NVMEOF_MAX_QUEUES,1",
        "NVMEOF_MEMORY_BACKEND_LIMIT,lots"
    })
    void aWrongSettingIsNamed(String name, String value) {
        assertThatThrownBy(() -> read(Map.of(name, value), SERVER))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith(name + ": ");
    }

    @Test
    void theManualListsEverySettingAndNoOther() throws IOException {
        Set<String> asked = new HashSet<>();
        Settings.read(
                name -> {
                    asked.add(name);
                    return Optional.empty();
                },
                SERVER);
        assertThat(Files.readAllLines(Path.of("docs/settings.md")).stream()
                        .filter(line -> line.startsWith("| `NVMEOF_"))
                        .map(line -> line.split("`", 3)[1]))
                .containsExactlyInAnyOrderElementsOf(asked);
    }
}
