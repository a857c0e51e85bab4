package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.StorageRequest.Operation;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Errno;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Real files and real reactors, through each engine. */
@ParameterizedClass
@EnumSource(Storages.Engine.class)
class StorageTest {
    private static final int FILE_BYTES = 4 << 20;

    private final Storages.Engine engine;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment buffer = arena.allocate(8192, 4096);
    private final byte[] content = new byte[FILE_BYTES];
    private Reactors reactors;
    private Storage storage;
    private Path file;
    private BlockStore store;

    StorageTest(Storages.Engine engine) {
        this.engine = engine;
    }

    @BeforeEach
    void openAFile(@TempDir Path folder) throws Exception {
        reactors = new Reactors(new ReactorSettings(2, 8 << 20, Duration.ZERO, List.of()), Clock.SYSTEM, _ -> {});
        reactors.start();
        storage = Storages.start(reactors, engine, _ -> {});
        new Random(1).nextBytes(content);
        file = Files.write(folder.toRealPath().resolve("disk"), content);
        store = storage.openFile(file, Storage.Access.EXCLUSIVE, 512);
    }

    @AfterEach
    void closeAll() {
        store.close();
        storage.close();
        reactors.close();
        arena.close();
        assertThat(reactors.all()).allMatch(reactor -> reactor.failure().isEmpty());
    }

    private CompletableFuture<Integer> start(int on, Operation operation, long offset, long bytes, boolean durable) {
        Reactor reactor = reactors.all().get(on);
        var errno = new CompletableFuture<Integer>();
        IntConsumer onComplete =
                result -> errno.complete(Thread.currentThread().getName().equals("reactor-" + on) ? result : -1);
        reactor.execute(() -> store.submit(
                new StorageRequest(reactor, onComplete).set(operation, offset, bytes, buffer.address(), durable)));
        return errno.orTimeout(60, TimeUnit.SECONDS);
    }

    private int run(Operation operation, long offset, long bytes, boolean durable) {
        return start(0, operation, offset, bytes, durable).join();
    }

    @Test
    void servesTheFilesBytesAndChangesOnlyWhatItIsTold() throws IOException {
        assertThat(run(Operation.READ, 512, 8192, false)).isZero();
        assertThat(buffer.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(Arrays.copyOfRange(content, 512, 512 + 8192));

        assertThat(run(Operation.WRITE, 16_384, 8192, true)).isZero();
        assertThat(run(Operation.ZERO, 1 << 20, (1 << 20) + 512, true)).isZero();
        assertThat(run(Operation.ZERO_AND_DISCARD, 3 << 20, 1536, false)).isZero();
        System.arraycopy(content, 512, content, 16_384, 8192);
        Arrays.fill(content, 1 << 20, (2 << 20) + 512, (byte) 0);
        Arrays.fill(content, 3 << 20, (3 << 20) + 1536, (byte) 0);
        assertThat(Arrays.mismatch(Files.readAllBytes(file), content)).isNegative();
    }

    @Test
    void aBurstBeyondTheRingCompletesOnTheRightReactors() {
        List<CompletableFuture<Integer>> all = IntStream.range(0, 6000)
                .mapToObj(i -> start(i % 2, i % 3 == 0 ? Operation.FLUSH : Operation.READ, 0, 512, false))
                .toList();

        assertThat(all).allMatch(errno -> errno.join() == 0);
    }

    @Test
    void aFileThatHasShrunkGivesAnErrorAndNoStaleBytes() throws IOException {
        Files.write(file, new byte[4096]);

        assertThat(run(Operation.READ, 0, 8192, false)).isEqualTo(Errno.ENODEV);
        assertThat(store.loss()).hasValue("the file has shrunk from 4194304 to 4096 bytes");
    }

    @Test
    void aFileThatHasShrunkIsNotExtendedAgain() throws Exception {
        Files.write(file, new byte[4096]);

        store.grow(0);

        assertThat(run(Operation.WRITE, FILE_BYTES - 512, 512, false)).isEqualTo(Errno.ENODEV);
        assertThat(run(Operation.FLUSH, 0, 0, false)).isEqualTo(Errno.ENODEV);
        assertThat(file).hasSize(4096);
    }

    @Test
    void aFileMayBeRenamedButNotDeleted() throws Exception {
        Path renamed = Files.move(file, file.resolveSibling("renamed"));
        store.grow(0);
        assertThat(store.loss()).isEmpty();

        Files.delete(renamed);
        store.grow(0);

        assertThat(store.loss()).hasValue("the file was deleted or replaced");
        assertThat(run(Operation.WRITE, 0, 512, true)).isEqualTo(Errno.ENODEV);
    }

    @Test
    void followsAFileThatHasGrown() throws Exception {
        Files.write(file, content, StandardOpenOption.APPEND);

        store.grow(0);

        assertThat(store.sizeBytes()).isEqualTo(Files.size(file)).isEqualTo(2L * FILE_BYTES);
    }

    @Test
    void refusesAFileInUseALinkAndTheWrongKind() throws IOException {
        Path link = Files.createSymbolicLink(file.resolveSibling("link"), file);

        assertThatThrownBy(() -> storage.openFile(file, Storage.Access.READ_ONLY, 512))
                .hasMessageContaining("locked");
        assertThatThrownBy(() -> storage.openFile(link, Storage.Access.READ_ONLY, 512))
                .hasMessageContaining("symbolic links");
        assertThatThrownBy(() -> storage.openFile(file.getParent(), Storage.Access.READ_ONLY, 512))
                .hasMessage("not a regular file");
        assertThatThrownBy(() -> storage.openDevice(file, Storage.Access.EXCLUSIVE))
                .hasMessage("not a block device");
    }
}
