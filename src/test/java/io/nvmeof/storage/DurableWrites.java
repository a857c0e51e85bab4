package io.nvmeof.storage;

import io.nvmeof.lab.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A seeded series of writes, each acknowledged as durable in one of the ways that NVMe has, and what they must leave. */
final class DurableWrites {
    static final int DISK_BYTES = 1 << 20;
    private static final int BLOCK_BYTES = 512;
    /** Few enough that the writes meet both new blocks and each other's. */
    private static final int USED_BLOCKS = 256;

    private enum Way {
        FLUSH("%1$s; nvme flush $disk"),
        FUA("%1$s --force-unit-access"),
        ZEROS_WITH_FUA("%2$s --force-unit-access"),
        CACHE_DISABLED("nvme set-feature $disk -n 0 -f 6 -v 0; %1$s; nvme set-feature $disk -n 0 -f 6 -v 1"),
        ZEROS_AND_FLUSH("%2$s --deac; nvme flush $disk");

        private final String script;

        Way(String script) {
            this.script = script;
        }
    }

    /** {@code after} is the whole disk once this step is done. */
    @SuppressWarnings("ArrayRecordComponent") // Never changed or compared as a whole.
    private record Step(Way way, int firstBlock, int blocks, byte[] after) {}

    private final List<Step> steps = new ArrayList<>();

    DurableWrites(long seed, int count) {
        var random = new Random(seed);
        byte[] disk = new byte[USED_BLOCKS * BLOCK_BYTES];
        for (int i = 0; i < count; i++) {
            Way way = Way.values()[i % Way.values().length];
            boolean zeros = way == Way.ZEROS_WITH_FUA || way == Way.ZEROS_AND_FLUSH;
            // Zeros go over the last write, or there would be nothing to lose.
            int blocks = zeros ? steps.getLast().blocks() : 1 + random.nextInt(48);
            int first = zeros ? steps.getLast().firstBlock() : random.nextInt(USED_BLOCKS - blocks);
            byte[] data = new byte[blocks * BLOCK_BYTES];
            if (!zeros) {
                random.nextBytes(data);
            }
            disk = disk.clone();
            System.arraycopy(data, 0, disk, first * BLOCK_BYTES, data.length);
            steps.add(new Step(way, first, blocks, disk));
        }
    }

    /**
     * The host's script, which marks the log with each step's number once that is acknowledged.
     *
     * @param shared the folder that the guest sees as {@code /out}
     */
    String script(Path shared, String disk, String logName) throws IOException {
        var script = new StringBuilder(Shell.format("disk=%s\n", disk));
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            int offset = step.firstBlock() * BLOCK_BYTES;
            int bytes = step.blocks() * BLOCK_BYTES;
            String data = logName + "-" + i;
            Files.write(shared.resolve(data), Arrays.copyOfRange(step.after(), offset, offset + bytes));
            String range = " $disk --start-block=" + step.firstBlock() + " --block-count=" + (step.blocks() - 1);
            String write = "nvme write" + range + " --data-size=" + bytes + " --data=/out/" + data;
            script.append(step.way().script.formatted(write, "nvme write-zeroes" + range))
                    .append(Shell.format("\ndmsetup message %s 0 mark %s\n", logName, i));
        }
        return script.toString();
    }

    /** The disk as a step leaves it. */
    byte[] after(int step) {
        return steps.get(step).after().clone();
    }

    /**
     * The blocks that hold neither what the acknowledged steps left nor what the one under way writes.
     *
     * @param nextHasBegun false at a step's own mark. Only there can the loss of a write show that the next step zeroes.
     */
    List<Integer> lostBlocks(byte[] found, int lastAcknowledged, boolean nextHasBegun) {
        Step done = steps.get(lastAcknowledged);
        Step next = nextHasBegun ? steps.get(Math.min(lastAcknowledged + 1, steps.size() - 1)) : done;
        return IntStream.range(0, USED_BLOCKS)
                .filter(block -> !holds(found, done, block) && !holds(found, next, block))
                .boxed()
                .toList();
    }

    private static boolean holds(byte[] found, Step step, int block) {
        int start = block * BLOCK_BYTES;
        int end = start + BLOCK_BYTES;
        return found.length >= end && Arrays.equals(found, start, end, step.after(), start, end);
    }
}
