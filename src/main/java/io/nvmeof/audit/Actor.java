package io.nvmeof.audit;

/**
 * Who makes a change.
 *
 * @param name a token's, or one in brackets, which no token can have
 */
public record Actor(String name, String address) {
    public static final Actor TARGET = new Actor("(the target)", "local");

    /** Each entry then names the file that has its object. */
    public static final Actor FILES = new Actor("(configuration files)", "local");
}
