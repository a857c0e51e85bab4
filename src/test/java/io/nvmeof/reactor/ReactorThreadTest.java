package io.nvmeof.reactor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Placement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A reactor on its own thread. */
class ReactorThreadTest {
    private static final Duration DEADLINE = Duration.ofMinutes(1);

    private final List<Event> events = new CopyOnWriteArrayList<>();

    private Reactors one(Duration busyPoll, List<Integer> cpus) throws NativeException {
        return new Reactors(
                new ReactorSettings(1, BufferPool.MIN_SHARED_BYTES, busyPoll, cpus), Clock.SYSTEM, events::add);
    }

    @Test
    void whateverEscapesFailsLivenessAndTheThreadServesOn() throws NativeException {
        try (Reactors reactors = one(Duration.ZERO, List.of())) {
            reactors.start();
            Reactor reactor = reactors.all().getFirst();

            reactor.execute(() -> {
                throw new StackOverflowError("a simulated bug");
            });

            assertThat(reactors.onEach(_ -> {})).succeedsWithin(DEADLINE);
            assertThat(reactor.failure()).get().asString().contains("a simulated bug");
            assertThat(events).extracting(Event::type).containsExactly(EventType.INTERNAL_ERROR);
        }
    }

    @Test
    void aFutureDoesNotSwallowWhatItsTaskThrows() throws NativeException {
        try (Reactors reactors = one(Duration.ZERO, List.of())) {
            reactors.start();

            assertThat(reactors.onEach(_ -> {
                        throw new IllegalStateException("a simulated bug");
                    }))
                    .failsWithin(DEADLINE);
            assertThat(reactors.all().getFirst().failure()).get().asString().contains("a simulated bug");
        }
    }

    @Test
    void itsOwnTicksDoNotKeepItPolling() throws NativeException {
        try (Reactors reactors = one(Duration.ofNanos(2 * Reactor.TICK_NANOS), List.of())) {
            Reactor reactor = reactors.all().getFirst();
            var sleptAfterTicks = new CompletableFuture<Void>();
            var witness = new Poller() {
                int ticks;

                @Override
                public int poll() {
                    return 0;
                }

                @Override
                public void prepareToSleep() {
                    if (ticks >= 2) {
                        sleptAfterTicks.complete(null);
                    }
                }
            };
            reactor.add(witness);
            reactor.addTicker(() -> witness.ticks++);
            reactors.start();

            assertThat(sleptAfterTicks).succeedsWithin(DEADLINE);
        }
    }

    @Test
    void aCpuThatItMayNotUseIsNamed() throws NativeException {
        try (Reactors reactors = one(Duration.ZERO, List.of(1023))) {
            assertThatIllegalArgumentException().isThrownBy(reactors::start).withMessageContaining("CPU 1023");
        }
    }

    @Test
    void aPinnedReactorTakesItsPoolsPagesItself() throws Exception {
        String allowed = allowedCpus().split("\\D", 2)[0];
        try (Reactors reactors = one(Duration.ZERO, List.of(Integer.parseInt(allowed)))) {
            Reactor reactor = reactors.all().getFirst();
            MemorySegment pool =
                    Memory.slice(reactor.pool().address(), reactor.pool().capacityBytes());
            assertThat(pool.address() % (2 << 20)).isZero();
            assertThat(reactor.node()).isEqualTo(Placement.NO_NODE);
            assertThat(isResident(pool)).isFalse();
            reactors.start();
            assertThat(isResident(pool)).isTrue();
            assertThat(reactor.node()).isNotNegative();
        }
    }

    /** Bit 63 of a page's entry says that it is present. */
    private static boolean isResident(MemorySegment memory) throws IOException {
        var entries = ByteBuffer.allocate((int) (memory.byteSize() / Memory.PAGE_BYTES * Long.BYTES));
        try (var pages = FileChannel.open(Path.of("/proc/self/pagemap"))) {
            pages.read(entries, memory.address() / Memory.PAGE_BYTES * Long.BYTES);
        }
        LongBuffer flags = entries.flip().order(ByteOrder.nativeOrder()).asLongBuffer();
        return IntStream.range(0, flags.limit()).allMatch(page -> flags.get(page) < 0);
    }

    @Test
    void aWorkerThatAPinnedReactorStartsMayUseEveryCpu() throws Exception {
        String all = allowedCpus();
        String first = all.split("\\D", 2)[0];
        try (Reactors reactors = one(Duration.ZERO, List.of(Integer.parseInt(first)));
                ExecutorService workers = Workers.upTo(1, "worker")) {
            reactors.start();
            CompletableFuture<String> ofReactor = CompletableFuture.supplyAsync(
                    ReactorThreadTest::allowedCpus, reactors.all().getFirst());
            assertThat(ofReactor).succeedsWithin(DEADLINE).isEqualTo(first);
            var ofWorker = new CompletableFuture<String>();
            reactors.all().getFirst().execute(() -> workers.execute(() -> ofWorker.complete(allowedCpus())));
            assertThat(ofWorker).succeedsWithin(DEADLINE).isEqualTo(all);
        }
    }

    private static String allowedCpus() {
        try {
            return Files.readString(Path.of("/proc/thread-self/status"))
                    .replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
