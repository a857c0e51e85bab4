package io.nvmeof.lab;

import com.fasterxml.jackson.databind.JsonNode;

/** How a script in the guest ended. Death by a signal gives status 128 plus its number. */
public record Result(String script, int status, String out, String err) {
    public boolean succeeded() {
        return status == 0;
    }

    public Result orThrow() {
        if (!succeeded()) {
            throw new AssertionError(toString());
        }
        return this;
    }

    /** Standard output, then standard error. */
    public String text() {
        return out + err;
    }

    public JsonNode json() {
        return Json.parse(out);
    }

    @Override
    public String toString() {
        return "status " + status + " from: " + script + "\n" + text();
    }
}
