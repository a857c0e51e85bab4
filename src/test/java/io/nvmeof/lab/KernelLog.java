package io.nvmeof.lab;

import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** The guest kernel's log from a mark onwards. */
public final class KernelLog {
    private static final Pattern TROUBLE = Pattern.compile(
            "time-?out|timed out|error recovery|reconnecting|I/O error|keep.?alive.*(fail|error)|WARNING:|BUG:",
            Pattern.CASE_INSENSITIVE);

    private final Guest guest;
    private final String mark = "lab mark " + UUID.randomUUID();

    KernelLog(Guest guest) {
        this.guest = guest;
        guest.run("echo %s >/dev/kmsg", mark);
    }

    public String text() {
        return guest.run("dmesg | sed -n %s", "/" + mark + "/,$p");
    }

    /** The lines that a clean run does not have: time-outs, recoveries, I/O errors and kernel warnings. */
    public List<String> trouble() {
        return text().lines().filter(TROUBLE.asPredicate()).toList();
    }
}
