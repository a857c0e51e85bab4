package io.nvmeof.control;

/** How a change is made. */
public enum ChangeOption {
    /** Check everything that can be checked without touching a backend, and change nothing. */
    DRY_RUN,
    /** Delete the files that the target made for the namespaces that go. */
    PURGE,
    /** Accept a new, disabled namespace whose backend is missing, so that an import keeps its identifiers. */
    KEEP_MISSING_DISABLED
}
