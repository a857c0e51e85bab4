package io.nvmeof.sys;

import static io.nvmeof.bindings.FilesH.CIFS_SUPER_MAGIC;
import static io.nvmeof.bindings.FilesH.EXFAT_SUPER_MAGIC;
import static io.nvmeof.bindings.FilesH.FUSE_SUPER_MAGIC;
import static io.nvmeof.bindings.FilesH.MSDOS_SUPER_MAGIC;
import static io.nvmeof.bindings.FilesH.OVERLAYFS_SUPER_MAGIC;
import static io.nvmeof.bindings.FilesH.SMB2_SUPER_MAGIC;
import static io.nvmeof.bindings.FilesH.STATX_ATTR_MOUNT_ROOT;
import static io.nvmeof.bindings.FilesH.STATX_BTIME;
import static io.nvmeof.bindings.FilesH.STATX_INO;
import static io.nvmeof.bindings.FilesH.SYS_statfs;
import static io.nvmeof.bindings.FilesH.V9FS_MAGIC;
import static io.nvmeof.bindings.FilesH.sizeof__statfs;
import static io.nvmeof.bindings.FilesH.statfs__f_type;
import static io.nvmeof.bindings.FilesH.statx__birth_nanos;
import static io.nvmeof.bindings.FilesH.statx__birth_seconds;
import static io.nvmeof.bindings.FilesH.statx__stx_attributes;
import static io.nvmeof.bindings.FilesH.statx__stx_ino;
import static io.nvmeof.bindings.LibcH.AT_FDCWD;
import static io.nvmeof.bindings.LibcH.STATX_TYPE;
import static io.nvmeof.bindings.LibcH.SYS_statx;
import static io.nvmeof.bindings.LibcH.S_IFMT;
import static io.nvmeof.bindings.LibcH.S_IFREG;
import static io.nvmeof.bindings.LibcH.sizeof__statx;
import static io.nvmeof.bindings.LibcH.statx__stx_mask;
import static io.nvmeof.bindings.LibcH.statx__stx_mode;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Reads what a file or folder keeps through a rename and a reboot, and what a copy does not get. Java's own creation
 * time will not do: where a file system has none, it gives the time of the last write.
 */
public final class Inodes {
    /** These number their inodes afresh at each mount, or may. */
    private static final Set<Integer> PASSING_NUMBERS = Set.of(
            MSDOS_SUPER_MAGIC(),
            EXFAT_SUPER_MAGIC(),
            FUSE_SUPER_MAGIC(),
            CIFS_SUPER_MAGIC(),
            SMB2_SUPER_MAGIC(),
            V9FS_MAGIC());

    /** Linux's headers lack it, as ZFS is no part of Linux. */
    private static final int ZFS_SUPER_MAGIC = 0x2fc12fc1;

    /**
     * @param number 0 if the file system keeps none
     * @param birthNanos since the epoch; 0 if the file system keeps none
     */
    public record Facts(long number, long birthNanos, boolean mountPoint) {}

    private Inodes() {}

    /** Follows links, and opens nothing. */
    public static Facts of(Path path) throws NativeException {
        int fileSystem = fileSystemOf(path);
        try (Arena arena = Arena.ofConfined()) {
            long status = arena.allocate(sizeof__statx(), Long.BYTES).address();
            long name = arena.allocateFrom(path.toString()).address();
            Libc.syscallChecked(
                    "statx", SYS_statx(), AT_FDCWD(), name, 0, STATX_TYPE() | STATX_INO() | STATX_BTIME(), status);
            boolean regular = (Memory.getShort(status + statx__stx_mode()) & S_IFMT()) == S_IFREG();
            boolean passing =
                    PASSING_NUMBERS.contains(fileSystem) || (fileSystem == OVERLAYFS_SUPER_MAGIC() && !regular);
            boolean born = (Memory.getInt(status + statx__stx_mask()) & STATX_BTIME()) != 0;
            long birth = TimeUnit.SECONDS.toNanos(Memory.getLong(status + statx__birth_seconds()))
                    + Memory.getInt(status + statx__birth_nanos());
            return new Facts(
                    passing ? 0 : Memory.getLong(status + statx__stx_ino()),
                    born ? birth : 0,
                    (Memory.getLong(status + statx__stx_attributes()) & STATX_ATTR_MOUNT_ROOT()) != 0);
        }
    }

    public static boolean isOnZfs(Path path) throws NativeException {
        return fileSystemOf(path) == ZFS_SUPER_MAGIC;
    }

    /** The file system's magic number. */
    static int fileSystemOf(Path path) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long status = arena.allocate(sizeof__statfs(), Long.BYTES).address();
            Libc.syscallChecked(
                    "statfs", SYS_statfs(), arena.allocateFrom(path.toString()).address(), status);
            return (int) Memory.getLong(status + statfs__f_type());
        }
    }
}
