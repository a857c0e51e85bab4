package io.nvmeof.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class SharedWorkTest {
    private final Queue<Runnable> thread = new ArrayDeque<>();
    private final List<CompletableFuture<Integer>> answers = new ArrayList<>();
    private final SharedWork<Integer> work = new SharedWork<>(thread::add, Duration.ofHours(1), this::run);
    private int runs;

    private int run() {
        if (runs == 0) {
            answers.add(work.next());
            answers.add(work.next());
        }
        return ++runs;
    }

    @Test
    void thoseWhoWaitShareARunAndThoseWhoComeDuringItGetTheNext() {
        answers.add(work.next());
        answers.add(work.next());
        while (!thread.isEmpty()) {
            thread.remove().run();
        }
        assertThat(answers).map(CompletableFuture::resultNow).containsExactly(1, 1, 2, 2);
    }
}
