package io.nvmeof.core.counters;

/** The kinds of I/O command that are counted apart. */
public enum IoKind {
    READ(0),
    WRITE(1),
    FLUSH(2),
    OTHER(3);

    static final int COUNT = 4;

    private final int index;

    IoKind(int index) {
        this.index = index;
    }

    int index() {
        return index;
    }
}
