package io.nvmeof.sys;

/** Takes the end of an asynchronous operation. */
@FunctionalInterface
public interface CompletionHandler {
    /** @param result a count of bytes or a negated error number */
    void completed(int tag, int result);
}
