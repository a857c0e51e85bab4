package io.nvmeof.pool.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.lab.Program;
import io.nvmeof.pool.image.Extent;
import io.nvmeof.pool.image.ImageReader;
import io.nvmeof.pool.image.ImageWriter;
import io.nvmeof.pool.image.PageBuffer;
import io.nvmeof.sys.Memory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Images go through a stream and come back, without a disk. */
class ArchiveTest {
    private static final int PAGE = Memory.PAGE_BYTES;

    /** Version 1 of the archive, of {@code sample(1)}. */
    private static final Path FIXTURE = Path.of("src/test/resources/io/nvmeof/pool/archive-v1.tar.gz");

    /** Its blank pages are its holes. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record MemoryImage(byte[] data) implements ImageReader, ImageWriter {
        @Override
        public long sizeBytes() {
            return data.length;
        }

        @Override
        public Extent nextExtent(long offset) {
            int first = IntStream.range((int) offset, data.length)
                    .filter(at -> data[at] != 0)
                    .findFirst()
                    .orElse(-1);
            int start = first / PAGE * PAGE;
            return first < 0 ? null : new Extent(start, Math.min(PAGE, data.length - start));
        }

        @Override
        public void read(long offset, long address, int bytes) {
            Memory.slice(address, bytes).asByteBuffer().put(data, (int) offset, bytes);
        }

        @Override
        public void write(long offset, long address, int bytes) {
            Memory.slice(address, bytes).asByteBuffer().get(data, (int) offset, bytes);
        }

        @Override
        public void sync() {}

        @Override
        public void close() {}
    }

    private static byte[] sample(long seed) {
        Random random = new Random(seed);
        byte[] data = new byte[512 + random.nextInt(3 << 20)];
        for (int marks = random.nextInt(40); marks > 0; marks--) {
            data[random.nextInt(data.length)] = (byte) marks;
        }
        data[data.length - 1] = (byte) random.nextInt(2);
        return data;
    }

    private static byte[] download(byte[] data, Format format, long from) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        Download download = new Download(new MemoryImage(data), format);
        try (PageBuffer buffer = PageBuffer.take()) {
            download.send(from, download.length(), new Download.Sink() {
                @Override
                public PageBuffer next() {
                    return buffer;
                }

                @Override
                public void send(ByteBuffer part) {
                    stream.writeBytes(MemorySegment.ofBuffer(part).toArray(ValueLayout.JAVA_BYTE));
                }
            });
        }
        assertThat((long) stream.size()).isEqualTo(download.length() - from);
        return stream.toByteArray();
    }

    private static byte[] upload(byte[] stream, Format format, int imageBytes, Random random) {
        MemoryImage image = new MemoryImage(new byte[imageBytes]);
        try (Upload upload = new Upload(image, imageBytes, format, null)) {
            for (int at = 0, bytes; at < stream.length; at += bytes) {
                bytes = Math.min(stream.length - at, 1 + random.nextInt(1 << random.nextInt(21)));
                upload.take(ByteBuffer.wrap(stream, at, bytes));
            }
            upload.finish();
        }
        return image.data;
    }

    @Property(tries = 60, seed = "18")
    void anImageSurvivesAnyCutsInBothDirections(@ForAll long seed, @ForAll Format format) {
        Random random = new Random(seed);
        byte[] data = sample(seed);
        byte[] stream = download(data, format, 0);
        int cut = random.nextInt(stream.length);

        assertThat(Arrays.mismatch(download(data, format, cut), Arrays.copyOfRange(stream, cut, stream.length)))
                .isEqualTo(-1);
        assertThat(Arrays.mismatch(upload(stream, format, data.length, random), data))
                .isEqualTo(-1);
    }

    @Property(tries = 150, seed = "18")
    void anArchiveWithOneWrongByteIsRefused(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] data = sample(seed);
        byte[] stream = download(data, Format.TAR, 0);
        int at = random.nextBoolean()
                ? random.nextInt(stream.length)
                : Math.floorMod(random.nextInt(-2048, 2048), stream.length);
        stream[at] ^= (byte) (1 << random.nextInt(8));

        assertThatThrownBy(() -> upload(stream, Format.TAR, data.length, random))
                .isInstanceOf(ConfigException.class);
    }

    @Test
    void version1Opens() throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(FIXTURE))) {
            assertThat(Arrays.mismatch(
                            upload(in.readAllBytes(), Format.TAR, sample(1).length, new Random(1)), sample(1)))
                    .isEqualTo(-1);
        }
    }

    @Test
    void tarReadsTheHeadOfAnImageBeyondItsOctalSizes(@TempDir Path folder) throws IOException {
        SparseTar archive = new SparseTar(20L << 30, List.of(new Extent(PAGE, 9L << 30)));
        Path file = Files.write(folder.resolve("large.tar"), archive.head());
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(archive.tail(0)), archive.head().length + archive.dataBytes());
        }

        assertThat(Program.run("tar", "-tvf", file).orThrow().out())
                .contains(Long.toString(20L << 30), "disk.img", "archive.crc32c");
    }
}
