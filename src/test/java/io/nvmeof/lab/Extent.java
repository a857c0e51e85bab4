package io.nvmeof.lab;

/** How much of a test runs. {@code -Dbrief} keeps a run on a slow machine short: fewer rounds, cases and bytes. */
public final class Extent {
    private Extent() {}

    public static <T> T fullOrBrief(T full, T brief) {
        return System.getProperty("brief") == null ? full : brief;
    }
}
