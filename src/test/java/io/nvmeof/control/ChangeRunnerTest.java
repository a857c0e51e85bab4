package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.ObjectKey;
import io.nvmeof.drive.DiskWork;
import io.nvmeof.lab.Wait;
import io.nvmeof.reactor.Workers;
import io.nvmeof.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Changes that cannot be made just now, as while the state folder has been silent for longer than a caller waits. */
class ChangeRunnerTest {
    private static ChangeRunner silentRunner(Rig rig) {
        return new ChangeRunner(
                () -> DiskWork.PATIENCE,
                new CatalogPublisher(rig.target, null),
                Workers.upTo(ChangeRunner.THREADS, "change"));
    }

    @Test
    void aChangeForWhichNoThreadCanBeMadeFails() {
        var runner = new ChangeRunner(() -> Duration.ZERO, null, _ -> {
            throw new OutOfMemoryError("unable to create native thread");
        });

        assertThat(CompletableFuture.runAsync(() -> runner.run(Set.of(), () -> true)))
                .failsWithin(Wait.DEADLINE)
                .withThrowableThat()
                .withMessageContaining("unable to create native thread");
    }

    @Test
    void onlyAChangeThatLocksOutAnotherHostIsKeptWaiting() {
        try (Rig rig = new Rig()) {
            var runner = silentRunner(rig);
            Set<ObjectKey> host = Set.of(ObjectKey.ofHost(Rig.NQN, "a"));
            var answer = new CompletableFuture<Void>();
            var made = new CompletableFuture<Void>();

            assertThatThrownBy(() -> runner.run(host, () -> made.complete(answer.join())))
                    .hasMessageContaining("still waiting");
            for (Set<ObjectKey> hosts : List.of(host, Set.<ObjectKey>of())) {
                assertThatThrownBy(() -> runner.run(hosts, () -> true)).hasMessage("the state folder does not answer");
            }

            answer.complete(null);
            assertThat(made).succeedsWithin(Wait.DEADLINE);
        }
    }

    @Test
    void aChangeWhoseCallerHasGivenUpComesBeforeEveryLaterOne() {
        try (Rig rig = new Rig()) {
            var runner = silentRunner(rig);
            var answer = new CompletableFuture<Void>();
            List<String> made = new CopyOnWriteArrayList<>();
            for (String host : List.of("slow", "quick")) {
                Supplier<Boolean> change = () -> {
                    if (host.equals("slow")) {
                        answer.join();
                    }
                    return made.add(host);
                };
                assertThatThrownBy(() -> runner.run(Set.of(ObjectKey.ofHost(Rig.NQN, host)), change))
                        .hasMessageContaining("still waiting");
            }

            answer.complete(null);
            Wait.until("both are made", () -> made.size() == 2);
            assertThat(made).containsExactly("slow", "quick");
        }
    }
}
