package io.nvmeof.api.gate;

import io.nvmeof.config.TokenConfig;
import io.nvmeof.http.Refusal;

/** Whoever has sent a request with a valid token. */
record Caller(String name, TokenConfig.Role role) {
    /** Where {@link TokenChecks} leaves it in the context. */
    static final String KEY = "io.nvmeof.caller";

    /** @param deed what only an admin may do */
    void requireAdmin(String deed) {
        if (role != TokenConfig.Role.ADMIN) {
            throw new Refusal(403, "the token '" + name + "' is a reader's, and cannot " + deed);
        }
    }
}
