package io.nvmeof.sys;

/** A native call failed. */
public final class NativeException extends Exception {
    private static final long serialVersionUID = 1;

    private final int errno;

    public NativeException(String message, int errno) {
        super(message);
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }
}
