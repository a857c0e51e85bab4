package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Wait;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.FileCall.Kind;
import io.nvmeof.storage.StorageRequest.Operation;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a store makes of answers that no disk gives on demand. The test stands in for the kernel. */
class FileStoreTest {
    private static final long BUFFER = 1 << 20;
    private static final int PIECE_BYTES = 8192;

    private final Rig rig = new Rig();
    private final ArrayDeque<FileCall> calls = new ArrayDeque<>();
    private FileStore store;

    @BeforeEach
    void open(@TempDir Path folder) throws Exception {
        Path path = Files.write(folder.toRealPath().resolve("disk"), new byte[1 << 16]);
        NativeFile file = NativeFile.open(path, true, false);
        store = new FileStore(
                file,
                false,
                true,
                StoreTraits.PAGED,
                PIECE_BYTES,
                List.of(new ReactorIo(rig.reactors.all().getFirst(), calls::add)));
    }

    @AfterEach
    void close() {
        store.close();
        rig.close();
    }

    private CompletableFuture<Integer> submit(Operation operation, boolean durable) {
        return submit(operation, 8192, durable);
    }

    private CompletableFuture<Integer> submit(Operation operation, int bytes, boolean durable) {
        var errno = new CompletableFuture<Integer>();
        store.submit(new StorageRequest(rig.reactors.all().getFirst(), errno::complete)
                .set(operation, 4096, bytes, BUFFER, durable));
        return errno;
    }

    private void answer(Kind expected, int result) {
        FileCall call = calls.remove();
        assertThat(call.kind).isEqualTo(expected);
        call.finish(result);
    }

    @ParameterizedTest
    @CsvSource({"READ,false,READ", "WRITE,false,WRITE", "WRITE,true,DURABLE_WRITE"})
    void aShortTransferGoesOnWithTheRest(Operation operation, boolean durable, Kind kind) {
        CompletableFuture<Integer> done = submit(operation, durable);
        answer(kind, 1024);
        answer(kind, -Errno.EINTR);

        StorageRequest rest = calls.element().request;
        assertThat(List.of(rest.offset, rest.address, rest.bytes)).containsExactly(5120L, BUFFER + 1024, 7168L);
        assertThat(done).isNotDone();
        answer(kind, 7168);
        assertThat(done).isCompletedWithValue(0);
    }

    @Test
    void aFlushThatComesDuringASyncWaitsForTheNext() {
        CompletableFuture<Integer> first = submit(Operation.FLUSH, false);
        List<CompletableFuture<Integer>> later =
                List.of(submit(Operation.FLUSH, false), submit(Operation.FLUSH, false));
        assertThat(calls).hasSize(1);

        answer(Kind.DATA_SYNC, 0);
        assertThat(first).isCompletedWithValue(0);
        assertThat(later).noneMatch(CompletableFuture::isDone);

        answer(Kind.DATA_SYNC, 0);
        assertThat(later).allMatch(flush -> flush.getNow(-1) == 0);
        assertThat(calls).isEmpty();
    }

    /** EIO, ENODATA, ENOLINK, ETIMEDOUT and EREMOTEIO; then EPERM, ENOSPC, EROFS and EDQUOT. */
    @ParameterizedTest
    @CsvSource({"5,true", "61,true", "67,true", "110,true", "121,true", "1,false", "28,false", "30,false", "122,false"})
    void aDurableWriteThatFailsInTheDiskFailsLaterFlushes(int errno, boolean doubted) {
        CompletableFuture<Integer> write = submit(Operation.WRITE, true);
        answer(Kind.DURABLE_WRITE, -errno);
        Wait.until("the store has inspected its file", () -> {
            rig.turn();
            return write.isDone();
        });
        assertThat(write).isCompletedWithValue(errno);

        CompletableFuture<Integer> flush = submit(Operation.FLUSH, false);
        answer(Kind.DATA_SYNC, 0);
        assertThat(flush).isCompletedWithValue(doubted ? Errno.EIO : 0);
    }

    @ParameterizedTest
    @CsvSource({"READ,false,READ", "WRITE,false,WRITE", "WRITE,true,DURABLE_WRITE"})
    void aLongTransferGoesInPiecesSideBySide(Operation operation, boolean durable, Kind kind) {
        CompletableFuture<Integer> done = submit(operation, 2 * PIECE_BYTES + 512, durable);
        assertThat(calls)
                .map(call -> List.of(call.request.offset, call.request.address - BUFFER, call.request.bytes))
                .containsExactly(
                        List.of(4096L, 0L, 8192L), List.of(12_288L, 8192L, 8192L), List.of(20_480L, 16_384L, 512L));
        answer(kind, 8000);
        answer(kind, 8192);
        answer(kind, 512);
        assertThat(done).isNotDone();
        answer(kind, 192);
        assertThat(done).isCompletedWithValue(0);
    }

    @Test
    void aFailedPieceFailsTheTransferOnceTheOthersHaveLetGoOfItsBuffer() {
        CompletableFuture<Integer> done = submit(Operation.READ, 2 * PIECE_BYTES, false);
        answer(Kind.READ, -Errno.EIO);
        Wait.until("the store has inspected its file", () -> rig.turn() > 0);
        rig.settle();
        assertThat(done).isNotDone();
        answer(Kind.READ, PIECE_BYTES);
        Wait.until("it has ended", () -> rig.turn() >= 0 && done.isDone());
        assertThat(done).isCompletedWithValue(Errno.EIO);

        CompletableFuture<Integer> next = submit(Operation.READ, 2 * PIECE_BYTES, false);
        answer(Kind.READ, PIECE_BYTES);
        answer(Kind.READ, PIECE_BYTES);
        assertThat(next).isCompletedWithValue(0);
    }
}
