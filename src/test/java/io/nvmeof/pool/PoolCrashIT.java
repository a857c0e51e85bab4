package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.MIB;
import static io.nvmeof.pool.VolumeNode.content;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Extent;
import io.nvmeof.lab.LocalCeph;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills the service at random points of its work on volumes. */
class PoolCrashIT {
    private static final int BYTES = 6 * MIB;

    /** What an image holds: seeded data, or none, and then zeros. */
    private record Data(int seed, int size) {
        byte[] bytes() {
            return Arrays.copyOf(seed == 0 ? new byte[0] : content(BYTES, seed), size);
        }
    }

    /** @param after by the image's path under {@code /volumes/} */
    private record Step(String name, Runnable request, Map<String, Data> after) {}

    private final Random random = new Random(18);
    private Map<String, Data> state = new TreeMap<>();
    private VolumeNode node;
    private String pool;
    private int made;

    @Test
    void inAFolder(@TempDir Path folder) {
        try (VolumeNode started = new VolumeNode(new LocalService(folder))) {
            crash(
                    started,
                    "default",
                    Extent.fullOrBrief(120, 16),
                    () -> node.files().stream()
                            .map(name -> name.replaceFirst("\\.img$", ""))
                            .toList());
        }
    }

    @Test
    @Tag("long")
    void inCeph(@TempDir Path folder) throws IOException {
        try (LocalCeph ceph = new LocalCeph(folder.resolve("ceph"));
                VolumeNode started = new VolumeNode(new LocalService(folder))) {
            started.service.api().put("/pools/ceph", ceph.pool());
            crash(started, "ceph", 24, ceph::images);
        }
    }

    private void crash(VolumeNode started, String inPool, int rounds, Supplier<List<String>> images) {
        node = started;
        pool = inPool;
        node.create("a", pool, content(BYTES, 1));
        state.put("a", new Data(1, BYTES));
        node.export("s", "a");
        node.enable("s", false);
        for (int round = 0; round < rounds; round++) {
            // The same kind of step runs once whole, which shows how long it takes.
            Step rehearsal = step(round);
            long began = System.nanoTime();
            rehearsal.request.run();
            long nanos = System.nanoTime() - began;
            state = rehearsal.after;

            Step step = step(round);
            CompletableFuture<Void> request = CompletableFuture.runAsync(step.request);
            LockSupport.parkNanos((long) (random.nextDouble() * 0.8 * nanos));
            node.service.kill();
            boolean acknowledged =
                    request.handle((_, failure) -> failure == null).join();
            node.service.start();

            Wait.until(
                    "no chore is left",
                    () -> Files.notExists(node.service.stateFolder().resolve("chores.json")));
            boolean isNew = holds(step.after);
            assertThat(isNew || (!acknowledged && holds(state)))
                    .as("round %d, %s, leaves the old state or the new", round, step.name)
                    .isTrue();
            state = isNew ? step.after : state;
            assertThat(images.get())
                    .as("after %s", step.name)
                    .containsExactlyInAnyOrderElementsOf(state.keySet().stream()
                            .map(path -> path.replace("/snapshots/", "@"))
                            .toList());
            node.enable("s", true);
            Wait.until(
                    "the namespace has its disk",
                    () -> node.namespace("s").at("/status/state").asText().equals("available"));
            node.enable("s", false);
            prune();
        }
    }

    private boolean holds(Map<String, Data> expected) {
        Map<String, Long> sizes = new TreeMap<>();
        for (JsonNode volume : node.get("/volumes")) {
            String name = volume.get("name").asText();
            sizes.put(name, volume.get("size").asLong());
            volume.path("snapshots")
                    .forEach(snapshot -> sizes.put(
                            name + "/snapshots/" + snapshot.get("name").asText(), -1L));
        }
        return sizes.keySet().equals(expected.keySet())
                && expected.entrySet().stream()
                        .allMatch(image ->
                                (sizes.get(image.getKey()) < 0 || sizes.get(image.getKey()) == image.getValue().size)
                                        && Arrays.equals(
                                                node.download("/volumes/" + image.getKey() + "/data"),
                                                image.getValue().bytes()));
    }

    private void prune() {
        for (String path : List.copyOf(state.keySet()).reversed()) {
            if (!path.equals("a")) {
                node.delete("/volumes/" + path);
                state.remove(path);
            }
        }
    }

    /** Does what the step needs done before. */
    private Step step(int round) {
        String name = "v" + ++made;
        Data now = state.get("a");
        String snapshot = "a/snapshots/" + name;
        return switch (round % 8) {
            case 0 ->
                putting("a creation", name, "{'pool': '" + pool + "', 'size': " + BYTES + "}", new Data(0, BYTES));
            case 1 ->
                putting("a growth", "a", "{'size': " + (now.size + 4096) + "}", new Data(now.seed, now.size + 4096));
            case 2 -> putting("a snapshot", snapshot, "{}", now);
            case 3 -> putting("a clone", name, "{'source': {'volume': 'a'}}", now);
            case 4 -> uploading();
            case 5 -> {
                take(putting("", snapshot, "{}", now));
                take(uploading());
                yield new Step(
                        "a rollback",
                        () -> node.copy("POST", "/volumes/" + snapshot + "/rollback", ""),
                        with("a", now));
            }
            case 6 -> {
                take(putting("", name, "{'source': {'volume': 'a'}}", now));
                Map<String, Data> without = with(name, null);
                take(putting("", name + "/snapshots/s", "{}", now));
                yield new Step("a deletion", () -> node.delete("/volumes/" + name + "?force=true"), without);
            }
            default -> {
                take(putting("", name, "{'source': {'volume': 'a'}}", now));
                Map<String, Data> both = with(snapshot, now);
                both.put(name + "/snapshots/" + name, now);
                yield new Step(
                        "a group of snapshots",
                        () -> {
                            node.put("/snapshots/" + name, "{'volumes': ['a', '" + name + "']}");
                            node.awaitReady("/volumes/" + snapshot);
                        },
                        both);
            }
        };
    }

    private Step putting(String name, String path, String body, Data data) {
        return new Step(name, () -> node.copy("PUT", "/volumes/" + path, body), with(path, data));
    }

    private Step uploading() {
        int seed = ++made;
        byte[] data = content(BYTES, seed);
        return new Step(
                "an upload",
                () -> node.upload("/volumes/a/data", data).orThrow(),
                with("a", new Data(seed, state.get("a").size)));
    }

    private void take(Step step) {
        step.request.run();
        state = step.after;
    }

    private Map<String, Data> with(String path, Data data) {
        Map<String, Data> next = new TreeMap<>(state);
        next.compute(path, (_, _) -> data);
        return next;
    }
}
