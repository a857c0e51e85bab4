package io.nvmeof.core.counters;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Struct;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A controller's most recent failed commands. Any reactor adds to it, with no lock and no allocation; a reader that
 * meets a writer may see one entry half new.
 */
public final class ErrorLog {
    public static final int ENTRIES = 64;

    private static final int ENTRY_BYTES = 64;
    private static final int WORDS_PER_ENTRY = 3;
    private static final long NO_PARAMETER_LOCATION = 0xffffL << 48;

    private final AtomicLong count = new AtomicLong();
    private final AtomicLongArray words = new AtomicLongArray(ENTRIES * WORDS_PER_ENTRY);

    public void add(int queueId, Command command, int status, long block) {
        int first = firstWord(count.incrementAndGet());
        words.set(first, queueId | (long) command.id() << 16 | (long) status << 33 | NO_PARAMETER_LOCATION);
        words.set(first + 1, block);
        words.set(first + 2, command.opcode() == Opcodes.FABRICS ? 0 : Integer.toUnsignedLong(command.namespaceId()));
    }

    public long count() {
        return count.get();
    }

    /** Newest first. */
    public Struct encode() {
        Struct page = Struct.allocate(ENTRIES * ENTRY_BYTES);
        long newest = count();
        for (int age = 0; age < Math.min(newest, ENTRIES); age++) {
            page.u64(age * ENTRY_BYTES, newest - age);
            for (int word = 0; word < WORDS_PER_ENTRY; word++) {
                page.u64(age * ENTRY_BYTES + (word + 1) * Long.BYTES, words.get(firstWord(newest - age) + word));
            }
        }
        return page;
    }

    private static int firstWord(long number) {
        return (int) (number % ENTRIES) * WORDS_PER_ENTRY;
    }
}
