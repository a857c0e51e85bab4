package io.nvmeof.sys;

import io.nvmeof.bindings.FilesH;
import io.nvmeof.bindings.LibcH;

/** Error numbers, and their words. */
public final class Errno {
    public static final int EPERM = LibcH.EPERM();
    public static final int ENOENT = LibcH.ENOENT();
    public static final int EEXIST = FilesH.EEXIST();
    public static final int ERANGE = FilesH.ERANGE();
    public static final int ENOTEMPTY = FilesH.ENOTEMPTY();
    public static final int EINTR = LibcH.EINTR();
    public static final int EIO = LibcH.EIO();
    public static final int EAGAIN = LibcH.EAGAIN();
    public static final int ENOMEM = LibcH.ENOMEM();
    public static final int EACCES = LibcH.EACCES();
    public static final int EBUSY = LibcH.EBUSY();
    public static final int ENODEV = LibcH.ENODEV();
    public static final int EINVAL = LibcH.EINVAL();
    public static final int ENOSPC = LibcH.ENOSPC();
    public static final int EROFS = LibcH.EROFS();
    public static final int ENXIO = LibcH.ENXIO();
    public static final int EDQUOT = LibcH.EDQUOT();
    public static final int ENOSYS = LibcH.ENOSYS();
    public static final int EOPNOTSUPP = LibcH.EOPNOTSUPP();
    public static final int EADDRINUSE = LibcH.EADDRINUSE();
    public static final int EADDRNOTAVAIL = LibcH.EADDRNOTAVAIL();
    public static final int ECONNRESET = LibcH.ECONNRESET();
    public static final int ETIMEDOUT = LibcH.ETIMEDOUT();
    public static final int ENOBUFS = LibcH.ENOBUFS();
    public static final int EPIPE = LibcH.EPIPE();
    public static final int ENOTCONN = LibcH.ENOTCONN();
    public static final int ECONNABORTED = LibcH.ECONNABORTED();

    private Errno() {}

    public static String describe(int errno) {
        return Memory.getString(LibcH.strerror(errno).address());
    }

    public static NativeException failure(String call, int errno) {
        return new NativeException(call + ": " + describe(errno), errno);
    }
}
