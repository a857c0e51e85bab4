package io.nvmeof.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The fuzzer's sound streams, cut and damaged. */
class PduReaderTest {
    private static byte[] stream(boolean digests) {
        try {
            return Files.readAllBytes(Path.of("src/test/fuzz/PduFuzzer", digests ? "with-digests" : "plain"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Property
    void aSoundStreamReadsTheSameWhereverItIsCut(@ForAll boolean digests) {
        byte[] stream = stream(digests);
        List<String> whole = PduFuzzer.read(stream, stream.length);

        assertThat(whole.stream().map(line -> line.split(" ", -1)[0]))
                .containsExactly("command", "data", "command", "data", "data", "data", "termination");
        assertThat(IntStream.range(1, stream.length))
                .allMatch(piece -> PduFuzzer.read(stream, piece).equals(whole));
    }

    @Property(seed = "1", tries = 3000)
    void aDamagedStreamHarmsNothing(@ForAll boolean digests, @ForAll long seed) {
        var random = new Random(seed);
        byte[] stream = stream(digests);
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            stream[1 + random.nextInt(stream.length - 1)] = (byte) random.nextInt();
        }

        assertThatNoException().isThrownBy(() -> PduFuzzer.fuzzerTestOneInput(stream));
    }
}
