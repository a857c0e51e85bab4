package io.nvmeof.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.nvmeof.api.gate.Problem;
import io.nvmeof.lab.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class SurveysTest {
    private final CompletableFuture<Void> diskAnswers = new CompletableFuture<>();
    private final AtomicInteger begun = new AtomicInteger();

    private Surveys surveys(Duration patience) {
        return new Surveys(
                () -> {
                    begun.incrementAndGet();
                    diskAnswers.join();
                    return List.of();
                },
                patience);
    }

    @Test
    void allWhoAskDuringOneSurveyShareTheNext() {
        Surveys surveys = surveys(Wait.DEADLINE);
        Thread.startVirtualThread(surveys::next);
        Wait.until("the first has begun").until(() -> begun.get() == 1);
        List<Thread> crowd = Stream.generate(() -> Thread.startVirtualThread(surveys::next))
                .limit(32)
                .toList();
        Wait.until("all wait").until(() -> crowd.stream().allMatch(one -> one.getState() == Thread.State.WAITING));
        assertThat(begun).hasValue(1);

        diskAnswers.complete(null);
        Wait.until("all are answered").until(() -> crowd.stream().noneMatch(Thread::isAlive));
        assertThat(begun).hasValue(2);
    }

    @Test
    void aSurveyThatHangsGives503() {
        assertThat(Problem.of(catchThrowable(surveys(Duration.ZERO)::next)).status())
                .isEqualTo(503);
        diskAnswers.complete(null);
    }
}
