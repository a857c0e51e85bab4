package io.nvmeof.fuzz;

import java.util.List;

/** A fuzzer's input, read as one choice after another. Past its end every choice is 0. */
final class Choices {
    private final byte[] input;
    private int position;

    Choices(byte[] input) {
        this.input = input;
    }

    boolean remain() {
        return position < input.length;
    }

    int nextByte() {
        return remain() ? Byte.toUnsignedInt(input[position++]) : 0;
    }

    /** For a bound of up to 65,536. */
    int below(int bound) {
        return (bound <= 256 ? nextByte() : nextByte() | nextByte() << 8) % bound;
    }

    boolean flag() {
        return below(2) == 1;
    }

    <T> T oneOf(List<T> options) {
        return options.get(below(options.size()));
    }

    /** Overwrites up to three bytes. */
    void damage(byte[] bytes) {
        for (int count = bytes.length == 0 ? 0 : below(4); count > 0; count--) {
            bytes[below(Math.min(bytes.length, 1 << 16))] = (byte) nextByte();
        }
    }
}
