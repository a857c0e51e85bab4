package io.nvmeof.core.counters;

/** The kinds of I/O command that are counted apart. */
public enum IoKind {
    READ,
    WRITE,
    FLUSH,
    OTHER;

    static final int COUNT = values().length;

    @SuppressWarnings("EnumOrdinal") // An index into arrays that never leave the process.
    int index() {
        return ordinal();
    }
}
