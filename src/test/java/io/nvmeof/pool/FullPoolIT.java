package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.MIB;
import static io.nvmeof.pool.VolumeNode.assertProblem;
import static io.nvmeof.pool.VolumeNode.content;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.HostController;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pool of 32 MiB, which only the service sees. */
class FullPoolIT {
    @Test
    void eachOperationFailsAndHostsWriteOn(@TempDir Path folder) throws IOException {
        Path root = Files.createDirectory(folder.resolve("root"));
        LocalService service = new LocalService(folder)
                .with("NVMEOF_STORAGE_ROOTS", root.toString())
                .under(
                        "unshare",
                        "--map-root-user",
                        "--mount",
                        "bash",
                        "-ec",
                        "mount -t tmpfs -o size=32m pool \"$0\"; exec \"$@\"",
                        root.toString());
        try (VolumeNode node = new VolumeNode(service)) {
            byte[] data = content(30 * MIB, 1);
            node.put("/pools/small", "{'path': '" + root + "'}");
            node.create("a", "small", data);
            node.create("b", "small", Arrays.copyOf(content(MIB, 2), data.length));
            node.export("s", "a");
            long free = node.get("/pools/small").at("/status/freeBytes").asLong();

            try (HostController host = node.connect("s");
                    History history = new History(host.io(), List.of(Arrays.copyOf(data, MIB)))) {
                assertProblem(node.send("PUT", "/volumes/a/snapshots/s", "{}"), 507, "pool is full");
                assertProblem(node.send("PUT", "/snapshots/s", "{'volumes': ['a', 'b']}"), 507, "pool is full");
                assertProblem(node.send("PUT", "/volumes/c", "{'source': {'volume': 'a'}}"), 507, "pool is full");
                assertProblem(
                        node.send("PUT", "/volumes/c", "{'pool': 'small', 'size': '20MiB', 'preallocate': true}"),
                        507,
                        "pool is full");
                assertProblem(
                        node.send("PATCH", "/volumes/b", "{'size': '60MiB', 'preallocate': true}"),
                        507,
                        "pool is full");
                assertProblem(node.upload("/volumes/b/data", data), 507, "pool is full");
                history.awaitMore();
            }

            assertThat(node.get("/pools/small").at("/status/freeBytes").asLong())
                    .isEqualTo(free);
            assertThat(node.get("/volumes").findValuesAsText("name")).containsExactly("a", "b");
            node.assertHolds("b", Arrays.copyOf(content(MIB, 2), data.length));
        }
    }
}
