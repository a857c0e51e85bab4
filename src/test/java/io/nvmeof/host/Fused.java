package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A fused Compare and Write that a test host has sent. */
public record Fused(HostQueue queue, int compareId, int writeId) {
    public static Cmd compare(int namespaceId, long block, byte[] expected) {
        return Cmd.blocks(Opcodes.Nvm.COMPARE, namespaceId, block, expected.length / 512)
                .sending(expected);
    }

    public static Cmd first(Cmd command) {
        return command.bit(0, 8);
    }

    public static Cmd second(Cmd command) {
        return command.bit(0, 9);
    }

    public static Fused submit(HostQueue queue, Cmd compare, Cmd write) {
        return new Fused(queue, queue.submit(first(compare)), queue.submit(second(write)));
    }

    /** Of namespace 1. */
    public static Fused swap(HostQueue queue, long block, byte[] expected, byte[] replacement) {
        return submit(queue, compare(1, block, expected), Cmd.write(1, block, replacement));
    }

    /** The Compare's status, then the Write's. */
    public List<Integer> await() {
        return List.of(queue.await(compareId).status(), queue.await(writeId).status());
    }

    /** Has each queue add one to a counter in block 0, all at once, until so many increments have succeeded. */
    public static Race race(List<HostQueue> queues, int increments) {
        int won = 0;
        int lost = 0;
        while (won < increments) {
            List<Integer> reads = queues.stream()
                    .map(queue -> queue.submit(Cmd.read(1, 0, 512)))
                    .toList();
            List<Struct> seen = IntStream.range(0, queues.size())
                    .mapToObj(i -> queues.get(i).await(reads.get(i)).data())
                    .toList();
            var sent = new ArrayList<Fused>();
            for (int i = 0; i < queues.size(); i++) {
                Struct next = Struct.allocate(512).u64(0, seen.get(i).u64(0) + 1);
                sent.add(swap(queues.get(i), 0, seen.get(i).toArray(), next.toArray()));
            }
            for (Fused pair : sent) {
                List<Integer> statuses = pair.await();
                if (statuses.equals(List.of(Status.SUCCESS, Status.SUCCESS))) {
                    won++;
                } else {
                    assertThat(statuses).containsExactly(Status.COMPARE_FAILURE, Status.ABORTED_FAILED_FUSED);
                    lost++;
                }
            }
        }
        return new Race(
                won, lost, queues.getFirst().ok(Cmd.read(1, 0, 512)).data().u64(0));
    }

    public record Race(int won, int lost, long counter) {}
}
