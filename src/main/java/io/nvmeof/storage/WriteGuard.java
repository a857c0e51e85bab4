package io.nvmeof.storage;

/** Keeps hosts' writes out of a store for a moment, while its data is being copied. */
public interface WriteGuard {
    /** On a reactor; it neither allocates nor locks. After a refusal, the guard's owner must have the write tried again. */
    boolean admits(long offset, long bytes);
}
