package io.nvmeof.sys;

import io.nvmeof.bindings.FilesH;
import io.nvmeof.bindings.LibcH;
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
            FilesH.MSDOS_SUPER_MAGIC(),
            FilesH.EXFAT_SUPER_MAGIC(),
            FilesH.FUSE_SUPER_MAGIC(),
            FilesH.CIFS_SUPER_MAGIC(),
            FilesH.SMB2_SUPER_MAGIC(),
            FilesH.V9FS_MAGIC());

    private static final int BYTES_PER_COUNTED_BLOCK = 512;

    /** Linux's headers lack it, as ZFS is no part of Linux. */
    private static final int ZFS_SUPER_MAGIC = 0x2fc12fc1;

    /**
     * @param number 0 if the file system keeps none
     * @param birthNanos since the epoch; 0 if the file system keeps none
     */
    public record Facts(long number, long birthNanos, boolean mountPoint, long allocatedBytes) {}

    private Inodes() {}

    /** Follows links, and opens nothing. */
    public static Facts of(Path path) throws NativeException {
        int fileSystem = fileSystemOf(path);
        try (Arena arena = Arena.ofConfined()) {
            long status = arena.allocate(LibcH.sizeof__statx(), Long.BYTES).address();
            long name = arena.allocateFrom(path.toString()).address();
            Libc.syscallChecked(
                    "statx",
                    LibcH.SYS_statx(),
                    LibcH.AT_FDCWD(),
                    name,
                    0,
                    LibcH.STATX_TYPE() | FilesH.STATX_INO() | FilesH.STATX_BTIME() | FilesH.STATX_BLOCKS(),
                    status);
            boolean regular = (Memory.getShort(status + LibcH.statx__stx_mode()) & LibcH.S_IFMT()) == LibcH.S_IFREG();
            boolean passing =
                    PASSING_NUMBERS.contains(fileSystem) || (fileSystem == FilesH.OVERLAYFS_SUPER_MAGIC() && !regular);
            boolean born = (Memory.getInt(status + LibcH.statx__stx_mask()) & FilesH.STATX_BTIME()) != 0;
            long birth = TimeUnit.SECONDS.toNanos(Memory.getLong(status + FilesH.statx__birth_seconds()))
                    + Memory.getInt(status + FilesH.statx__birth_nanos());
            return new Facts(
                    passing ? 0 : Memory.getLong(status + FilesH.statx__stx_ino()),
                    born ? birth : 0,
                    (Memory.getLong(status + FilesH.statx__stx_attributes()) & FilesH.STATX_ATTR_MOUNT_ROOT()) != 0,
                    Memory.getLong(status + FilesH.statx__stx_blocks()) * BYTES_PER_COUNTED_BLOCK);
        }
    }

    public static boolean isOnZfs(Path path) throws NativeException {
        return fileSystemOf(path) == ZFS_SUPER_MAGIC;
    }

    /** The file system's magic number. */
    static int fileSystemOf(Path path) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long status = arena.allocate(FilesH.sizeof__statfs(), Long.BYTES).address();
            Libc.syscallChecked(
                    "statfs",
                    FilesH.SYS_statfs(),
                    arena.allocateFrom(path.toString()).address(),
                    status);
            return (int) Memory.getLong(status + FilesH.statfs__f_type());
        }
    }
}
