package io.nvmeof.sys;

import io.nvmeof.bindings.FilesH;
import io.nvmeof.bindings.LibcH;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;

/** An open file or block device. Transfers block, and return a count of bytes or a negated error number. */
public final class NativeFile implements AutoCloseable {
    public static final int PUNCH_HOLE = LibcH.FALLOC_FL_PUNCH_HOLE() | LibcH.FALLOC_FL_KEEP_SIZE();
    public static final int ZERO_RANGE = LibcH.FALLOC_FL_ZERO_RANGE() | LibcH.FALLOC_FL_KEEP_SIZE();

    /**
     * What the kernel says of an open file.
     *
     * @param deviceNumber {@code major:minor}, for a block device
     * @param directAlignmentBytes what offsets and addresses must be multiples of for direct I/O, or 0 if the file
     *     system offers none or does not say
     */
    public record Facts(boolean regular, boolean blockDevice, String deviceNumber, int directAlignmentBytes) {}

    private final int fd;

    private NativeFile(int fd) {
        this.fd = fd;
    }

    /**
     * Opens a path in which no component is a link, so that a path that was checked cannot be swapped for another.
     *
     * @param claim whether a block device is claimed for this descriptor alone, as a mount claims it
     */
    public static NativeFile open(Path path, boolean writable, boolean claim) throws NativeException {
        return open(path, (writable ? LibcH.O_RDWR() : LibcH.O_RDONLY()) | (claim ? LibcH.O_EXCL() : 0), 0);
    }

    /** Makes a file that does not exist, for its owner alone, and with the sticky bit from its first moment. */
    public static NativeFile createSticky(Path path) throws NativeException {
        return open(
                path,
                LibcH.O_RDWR() | FilesH.O_CREAT() | LibcH.O_EXCL(),
                FilesH.S_ISVTX() | FilesH.S_IRUSR() | FilesH.S_IWUSR());
    }

    /** Makes a file that does not exist, for its owner alone. */
    public static NativeFile create(Path path) throws NativeException {
        return open(path, LibcH.O_RDWR() | FilesH.O_CREAT() | LibcH.O_EXCL(), FilesH.S_IRUSR() | FilesH.S_IWUSR());
    }

    /** Makes a file with no name, which is gone once it is closed, however the process ends. */
    public static NativeFile createUnnamed(Path folder) throws NativeException {
        return open(folder, LibcH.O_RDWR() | FilesH.O_TMPFILE(), FilesH.S_IRUSR() | FilesH.S_IWUSR());
    }

    private static NativeFile open(Path path, int flags, int mode) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long how = arena.allocate(LibcH.sizeof__open_how(), Long.BYTES).address();
            // Without O_NONBLOCK a named pipe would hang the caller.
            Memory.putLong(how + LibcH.open_how__flags(), flags | LibcH.O_CLOEXEC() | LibcH.O_NONBLOCK());
            Memory.putLong(how + FilesH.open_how__mode(), mode);
            Memory.putLong(how + LibcH.open_how__resolve(), LibcH.RESOLVE_NO_SYMLINKS());
            long name = arena.allocateFrom(path.toString()).address();
            return new NativeFile((int) Libc.syscallChecked(
                    "open", LibcH.SYS_openat2(), LibcH.AT_FDCWD(), name, how, LibcH.sizeof__open_how()));
        }
    }

    public int fd() {
        return fd;
    }

    /** A path that names this very file, whatever has become of its name. */
    public Path path() {
        return Path.of("/proc/self/fd/" + fd);
    }

    public Facts facts() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long status = arena.allocate(LibcH.sizeof__statx(), Long.BYTES).address();
            long noName = arena.allocateFrom("").address();
            Libc.syscallChecked(
                    "statx",
                    LibcH.SYS_statx(),
                    fd,
                    noName,
                    LibcH.AT_EMPTY_PATH(),
                    LibcH.STATX_TYPE() | LibcH.STATX_DIOALIGN(),
                    status);
            int type = Memory.getShort(status + LibcH.statx__stx_mode()) & LibcH.S_IFMT();
            return new Facts(
                    type == LibcH.S_IFREG(),
                    type == LibcH.S_IFBLK(),
                    Memory.getInt(status + LibcH.statx__stx_rdev_major()) + ":"
                            + Memory.getInt(status + LibcH.statx__stx_rdev_minor()),
                    Math.max(
                            Memory.getInt(status + LibcH.statx__stx_dio_offset_align()),
                            Memory.getInt(status + LibcH.statx__stx_dio_mem_align())));
        }
    }

    /** Call it before any transfer: io_uring would take the flag that {@link #open} set as an order never to wait. */
    public void prepareForTransfers(boolean direct) throws NativeException {
        Libc.syscallChecked("fcntl", LibcH.SYS_fcntl(), fd, LibcH.F_SETFL(), direct ? LibcH.O_DIRECT() : 0);
    }

    /** Fails with EAGAIN if another holds it. The lock outlives a killed process until its last write has ended. */
    public void tryLock(boolean exclusive) throws NativeException {
        Libc.syscallChecked(
                "flock", LibcH.SYS_flock(), fd, LibcH.LOCK_NB() | (exclusive ? LibcH.LOCK_EX() : LibcH.LOCK_SH()));
    }

    public void unlock() throws NativeException {
        Libc.syscallChecked("flock", LibcH.SYS_flock(), fd, FilesH.LOCK_UN());
    }

    /** The first offset from {@code offset} on that is in no hole, or a negated error number. */
    public long nextData(long offset) {
        return Libc.syscall(LibcH.SYS_lseek(), fd, offset, FilesH.SEEK_DATA());
    }

    /** The first offset from {@code offset} on that is in a hole or at the end, or a negated error number. */
    public long nextHole(long offset) {
        return Libc.syscall(LibcH.SYS_lseek(), fd, offset, FilesH.SEEK_HOLE());
    }

    /** Whether the file system allows a file of this size. */
    public boolean canReach(long bytes) {
        return Libc.syscall(LibcH.SYS_lseek(), fd, bytes, FilesH.SEEK_SET()) >= 0;
    }

    /** Has this file share a range with another, at the same offset. Returns 0 or a negated error number. */
    public int cloneFrom(NativeFile source, long offset, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long range = arena.allocate(FilesH.sizeof__file_clone_range(), Long.BYTES)
                    .address();
            Memory.putLong(range + FilesH.file_clone_range__src_fd(), source.fd);
            Memory.putLong(range + FilesH.file_clone_range__src_offset(), offset);
            Memory.putLong(range + FilesH.file_clone_range__src_length(), bytes);
            Memory.putLong(range + FilesH.file_clone_range__dest_offset(), offset);
            return (int) Libc.syscall(LibcH.SYS_ioctl(), fd, FilesH.FICLONERANGE(), range);
        }
    }

    /** For a block device. Linux opens a read-only one for writing, and then fails each write. */
    public boolean isWriteProtected() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long flag = arena.allocate(ValueLayout.JAVA_INT).address();
            Libc.syscallChecked("ioctl", LibcH.SYS_ioctl(), fd, LibcH.BLKROGET(), flag);
            return Memory.getInt(flag) != 0;
        }
    }

    public long sizeBytes() throws NativeException {
        return Libc.syscallChecked("lseek", LibcH.SYS_lseek(), fd, 0, LibcH.SEEK_END());
    }

    /** Whether the file is known to have no name left, so that its data goes when it is closed. */
    public boolean isUnlinked() {
        try {
            return Files.getAttribute(path(), "unix:nlink").equals(0);
        } catch (IOException unknown) {
            return false;
        }
    }

    public void resize(long bytes) throws NativeException {
        Libc.syscallChecked("ftruncate", LibcH.SYS_ftruncate(), fd, bytes);
    }

    /** Reserves disk space for a range, and extends the file to hold it. */
    public void preallocate(long offset, long bytes) throws NativeException {
        Libc.syscallChecked("fallocate", LibcH.SYS_fallocate(), fd, 0, offset, bytes);
    }

    /** Reserves disk space for a range, and leaves the file's size as it is. */
    public void reserve(long offset, long bytes) throws NativeException {
        Libc.syscallChecked("fallocate", LibcH.SYS_fallocate(), fd, LibcH.FALLOC_FL_KEEP_SIZE(), offset, bytes);
    }

    public int read(long offset, long address, int bytes) {
        return transfer(LibcH.SYS_preadv2(), offset, address, bytes, 0);
    }

    public int write(long offset, long address, int bytes, boolean durable) {
        return transfer(LibcH.SYS_pwritev2(), offset, address, bytes, durable ? LibcH.RWF_DSYNC() : 0);
    }

    private int transfer(int call, long offset, long address, int bytes, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            long vector = arena.allocate(LibcH.sizeof__iovec(), Long.BYTES).address();
            Memory.putLong(vector + LibcH.iovec__iov_base(), address);
            Memory.putLong(vector + LibcH.iovec__iov_len(), bytes);
            return (int) Libc.syscall(call, fd, vector, 1, offset, 0, flags);
        }
    }

    public int dataSync() {
        return (int) Libc.syscall(LibcH.SYS_fdatasync(), fd);
    }

    public int fallocate(int mode, long offset, long bytes) {
        return (int) Libc.syscall(LibcH.SYS_fallocate(), fd, mode, offset, bytes);
    }

    /** For a block device. */
    public int discard(long offset, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long range = arena.allocate(ValueLayout.JAVA_LONG, 2).address();
            Memory.putLong(range, offset);
            Memory.putLong(range + Long.BYTES, bytes);
            return (int) Libc.syscall(LibcH.SYS_ioctl(), fd, LibcH.BLKDISCARD(), range);
        }
    }

    @Override
    public void close() {
        Libc.close(fd);
    }
}
