package io.nvmeof.storage;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.lab.Wait;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.StorageRequest.Operation;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.EventFd;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real ring whose descriptor comes to name something else, so that the kernel refuses every submission. */
final class UringFaultTest {
    private static final int BLOCK = 4096;

    /** More than the ring holds, so that some wait in the backlog. */
    private static final int WRITES = 600;

    private final List<Event> events = new CopyOnWriteArrayList<>();
    private final List<Integer> results = new CopyOnWriteArrayList<>();

    @Test
    void everyWriteStillLandsAndTheOperatorIsToldOnce(@TempDir Path folder) throws Throwable {
        byte[] content = new byte[WRITES * BLOCK];
        new Random(1).nextBytes(content);
        Path file = Files.write(folder.toRealPath().resolve("disk"), new byte[content.length]);
        Set<Integer> others = rings();
        try (Arena arena = Arena.ofShared();
                Reactors reactors = new Reactors(
                        new ReactorSettings(1, 8 << 20, Duration.ZERO, List.of()), Clock.SYSTEM, _ -> {})) {
            reactors.start();
            MemorySegment data = arena.allocate(content.length, BLOCK).copyFrom(MemorySegment.ofArray(content));
            try (Storage storage = Storage.start(reactors, events::add);
                    BlockStore store = storage.openFile(file, Storage.Access.EXCLUSIVE, BLOCK)) {
                assertThat(storage.usesIoUring()).as("this test needs io_uring").isTrue();
                Set<Integer> own = rings();
                own.removeAll(others);
                assertThat(own).hasSize(1);
                replace(own.iterator().next());

                Reactor reactor = reactors.all().getFirst();
                reactor.execute(() -> {
                    for (long at = 0; at < content.length; at += BLOCK) {
                        store.submit(new StorageRequest(reactor, results::add)
                                .set(Operation.WRITE, at, BLOCK, data.address() + at, false));
                    }
                });
                Wait.until("the writes have ended", () -> results.size() == WRITES);
                reactor.execute(() -> store.submit(new StorageRequest(reactor, results::add).setFlush()));
                Wait.until("a later call has ended", () -> results.size() == WRITES + 1);

                assertThat(results).containsOnly(0);
                assertThat(Files.readAllBytes(file)).isEqualTo(data.toArray(JAVA_BYTE));
                assertThat(storage.usesIoUring()).isFalse();
                assertThat(reactor.failure()).isEmpty();
            }
        }
        assertThat(events)
                .filteredOn(event -> event.reason().contains("io_uring_enter"))
                .extracting(Event::type)
                .containsExactly(EventType.STORAGE_FALLBACK);
    }

    private static Set<Integer> rings() throws IOException {
        Set<Integer> rings = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    if (Files.readSymbolicLink(descriptor).toString().contains("[io_uring]")) {
                        rings.add(Integer.parseInt(descriptor.getFileName().toString()));
                    }
                } catch (NoSuchFileException _) {
                    // Another thread has closed it.
                }
            }
        }
        return rings;
    }

    private static void replace(int fd) throws Throwable {
        Linker linker = Linker.nativeLinker();
        try (EventFd other = new EventFd()) {
            int result = (int) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow("dup2"),
                            FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT))
                    .invokeExact(other.fd(), fd);
            assertThat(result).isEqualTo(fd);
        }
    }
}
