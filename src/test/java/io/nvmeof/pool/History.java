package io.nvmeof.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.lab.Wait;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A host that writes numbered blocks to some namespaces, each only once the one before is acknowledged. So an image that is
 * crash-consistent holds exactly the writes up to some number.
 */
final class History implements AutoCloseable {
    private static final int BLOCK_BYTES = 4096;

    private record Write(int disk, int offset) {}

    private final List<byte[]> initial;
    private final List<Write> writes = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> writing;
    private volatile int acknowledged;
    private volatile boolean stopped;

    /** @param initial what the namespaces 1, 2, ... hold */
    History(HostQueue io, List<byte[]> initial) {
        this.initial = initial;
        Random random = new Random(18);
        writing = CompletableFuture.runAsync(
                () -> {
                    while (!stopped) {
                        int disk = random.nextInt(initial.size());
                        int offset = random.nextInt(initial.get(disk).length / BLOCK_BYTES) * BLOCK_BYTES;
                        writes.add(new Write(disk, offset));
                        byte[] block = block(writes.size());
                        io.ok(Cmd.write(disk + 1, offset / 512, block));
                        acknowledged = writes.size();
                    }
                },
                task -> Thread.ofPlatform().start(task));
        awaitMore();
    }

    private static byte[] block(int number) {
        ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
        while (block.hasRemaining()) {
            block.putInt(number);
        }
        return block.array();
    }

    int acknowledged() {
        return acknowledged;
    }

    void awaitMore() {
        int before = acknowledged;
        Wait.until("the host writes on")
                .pollInterval(Duration.ofMillis(10))
                .until(() -> writing.isDone() || acknowledged > before + 50);
    }

    /** Fails unless the images are the namespaces as they were at one moment between two counts of acknowledged writes. */
    void assertOneInstant(List<byte[]> images, int atLeast, int atMost) {
        int last = 0;
        for (int number = 1; number <= writes.size(); number++) {
            Write write = writes.get(number - 1);
            last = Arrays.equals(
                            images.get(write.disk),
                            write.offset,
                            write.offset + BLOCK_BYTES,
                            block(number),
                            0,
                            BLOCK_BYTES)
                    ? number
                    : last;
        }
        assertThat(last).as("the last write in the images").isBetween(atLeast, atMost + 1);
        List<byte[]> expected = initial.stream().map(byte[]::clone).toList();
        for (int number = 1; number <= last; number++) {
            Write write = writes.get(number - 1);
            System.arraycopy(block(number), 0, expected.get(write.disk), write.offset, BLOCK_BYTES);
        }
        for (int disk = 0; disk < images.size(); disk++) {
            assertThat(Arrays.mismatch(images.get(disk), expected.get(disk)))
                    .as("where image %d differs", disk)
                    .isEqualTo(-1);
        }
    }

    /** Fails if any write has. */
    @Override
    public void close() {
        stopped = true;
        writing.join();
    }
}
