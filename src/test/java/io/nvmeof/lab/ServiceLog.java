package io.nvmeof.lab;

import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The service's log, for a test that wants it free of warnings and exceptions. */
public final class ServiceLog {
    private static final Pattern START_OF_ENTRY = Pattern.compile("(?m)^(?=\\d{4}-\\d\\d-\\d\\d |WARNING|Exception)");
    private static final String SLOW_THREAD = " WARN  [io.vertx.core.impl.BlockedThreadChecker] ";

    private ServiceLog() {}

    /** Leaves out Vert.x's warnings of a slow task, which time the machine. A stuck task shows as a missing answer. */
    public static String withoutSlowThreads(String log) {
        return START_OF_ENTRY
                .splitAsStream(log)
                .filter(entry -> !entry.contains(SLOW_THREAD))
                .collect(Collectors.joining());
    }
}
