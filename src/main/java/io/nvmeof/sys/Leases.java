package io.nvmeof.sys;

import io.nvmeof.bindings.LibcH;
import io.nvmeof.bindings.WritersH;
import java.nio.file.Path;

/** Asks whether any process has a file open for writing: the kernel grants a read lease only if none has. */
public final class Leases {
    public enum Writers {
        NONE,
        SOME,
        /** A lease takes a local file system, and the file's owner or CAP_LEASE. */
        UNKNOWN
    }

    private Leases() {}

    /** @param realPath has no link in it */
    public static Writers writersOf(Path realPath) {
        try (NativeFile file = NativeFile.open(realPath, false, false)) {
            if (isRemote(file)) {
                return Writers.UNKNOWN;
            }
            // A writer that comes before the close is announced with SIGIO, which would end the process.
            Libc.syscallChecked("fcntl", LibcH.SYS_fcntl(), file.fd(), WritersH.F_SETSIG(), WritersH.SIGURG());
            long result = Libc.syscall(LibcH.SYS_fcntl(), file.fd(), WritersH.F_SETLEASE(), WritersH.F_RDLCK());
            if (result == -Errno.EAGAIN) {
                return Writers.SOME;
            }
            return result == 0 ? Writers.NONE : Writers.UNKNOWN;
        } catch (NativeException e) {
            return Writers.UNKNOWN;
        }
    }

    /** These answer EAGAIN also when they hold no delegation from their server. */
    private static boolean isRemote(NativeFile file) throws NativeException {
        int type = Inodes.fileSystemOf(file.path());
        return type == WritersH.NFS_SUPER_MAGIC()
                || type == WritersH.CIFS_SUPER_MAGIC()
                || type == WritersH.SMB2_SUPER_MAGIC();
    }
}
