package io.nvmeof.reactor;

import io.nvmeof.events.EventSink;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.NativeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** All reactors and their threads. */
public final class Reactors implements AutoCloseable {
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

    private final ReactorSettings settings;
    private final List<Reactor> reactors;
    private final List<Thread> threads = new ArrayList<>();

    public Reactors(ReactorSettings settings, Clock clock, EventSink events) throws NativeException {
        this.settings = settings;
        var made = new ArrayList<Reactor>();
        for (int index = 0; index < settings.count(); index++) {
            var pollWindow = new PollWindow(settings.busyPoll().toNanos());
            made.add(new Reactor(index, settings.poolBytes() / settings.count(), pollWindow, clock, events));
        }
        reactors = List.copyOf(made);
    }

    /** @throws IllegalArgumentException if a reactor cannot be pinned to its CPU */
    public void start() {
        for (Reactor reactor : reactors) {
            threads.add(Thread.ofPlatform()
                    .name("reactor-" + reactor.index())
                    .daemon()
                    .start(reactor::run));
        }
        if (!settings.cpus().isEmpty()) {
            try {
                onEach(this::pin).join();
            } catch (CompletionException wrapper) {
                throw wrapper.getCause() instanceof IllegalArgumentException cause ? cause : wrapper;
            }
        }
    }

    private void pin(Reactor reactor) {
        int cpu = settings.cpus().get(reactor.index() % settings.cpus().size());
        try {
            reactor.pinTo(cpu);
        } catch (NativeException failure) {
            throw new IllegalArgumentException(
                    "Cannot pin a reactor to CPU " + cpu + ": this process may not use it", failure);
        }
    }

    public List<Reactor> all() {
        return reactors;
    }

    /** In the order of {@link #all()}, once they have been started. */
    public List<Thread> threads() {
        return List.copyOf(threads);
    }

    /** Runs a task on every reactor. Once it has, none is still acting on what it read before this call. */
    public CompletableFuture<Void> onEach(Consumer<Reactor> task) {
        return CompletableFuture.allOf(reactors.stream()
                .map(reactor -> reactor.submit(() -> task.accept(reactor)))
                .toArray(CompletableFuture[]::new));
    }

    /** Starts a task on every reactor, and completes once each has run the {@code Runnable} that it was given. */
    public CompletableFuture<Void> awaitEach(BiConsumer<Reactor, Runnable> task) {
        var all = new CompletableFuture<Void>();
        var remaining = new AtomicInteger(reactors.size());
        Runnable done = () -> {
            if (remaining.decrementAndGet() == 0) {
                all.complete(null);
            }
        };
        reactors.forEach(reactor -> reactor.execute(() -> task.accept(reactor, done)));
        return all;
    }

    @Override
    public void close() {
        reactors.forEach(Reactor::stop);
        try {
            for (Reactor reactor : reactors) {
                if (threads.isEmpty() || threads.get(reactor.index()).join(STOP_PATIENCE)) {
                    reactor.close();
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
