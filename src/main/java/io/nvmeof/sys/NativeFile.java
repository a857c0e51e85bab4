package io.nvmeof.sys;

import static io.nvmeof.bindings.FilesH.LOCK_UN;
import static io.nvmeof.bindings.FilesH.O_CREAT;
import static io.nvmeof.bindings.FilesH.SEEK_DATA;
import static io.nvmeof.bindings.FilesH.S_IRUSR;
import static io.nvmeof.bindings.FilesH.S_ISVTX;
import static io.nvmeof.bindings.FilesH.S_IWUSR;
import static io.nvmeof.bindings.FilesH.open_how__mode;
import static io.nvmeof.bindings.LibcH.AT_EMPTY_PATH;
import static io.nvmeof.bindings.LibcH.AT_FDCWD;
import static io.nvmeof.bindings.LibcH.BLKDISCARD;
import static io.nvmeof.bindings.LibcH.BLKROGET;
import static io.nvmeof.bindings.LibcH.FALLOC_FL_KEEP_SIZE;
import static io.nvmeof.bindings.LibcH.FALLOC_FL_PUNCH_HOLE;
import static io.nvmeof.bindings.LibcH.FALLOC_FL_ZERO_RANGE;
import static io.nvmeof.bindings.LibcH.F_SETFL;
import static io.nvmeof.bindings.LibcH.LOCK_EX;
import static io.nvmeof.bindings.LibcH.LOCK_NB;
import static io.nvmeof.bindings.LibcH.LOCK_SH;
import static io.nvmeof.bindings.LibcH.O_CLOEXEC;
import static io.nvmeof.bindings.LibcH.O_DIRECT;
import static io.nvmeof.bindings.LibcH.O_EXCL;
import static io.nvmeof.bindings.LibcH.O_NONBLOCK;
import static io.nvmeof.bindings.LibcH.O_RDONLY;
import static io.nvmeof.bindings.LibcH.O_RDWR;
import static io.nvmeof.bindings.LibcH.RESOLVE_NO_SYMLINKS;
import static io.nvmeof.bindings.LibcH.RWF_DSYNC;
import static io.nvmeof.bindings.LibcH.SEEK_END;
import static io.nvmeof.bindings.LibcH.STATX_DIOALIGN;
import static io.nvmeof.bindings.LibcH.STATX_TYPE;
import static io.nvmeof.bindings.LibcH.SYS_fallocate;
import static io.nvmeof.bindings.LibcH.SYS_fcntl;
import static io.nvmeof.bindings.LibcH.SYS_fdatasync;
import static io.nvmeof.bindings.LibcH.SYS_flock;
import static io.nvmeof.bindings.LibcH.SYS_ftruncate;
import static io.nvmeof.bindings.LibcH.SYS_ioctl;
import static io.nvmeof.bindings.LibcH.SYS_lseek;
import static io.nvmeof.bindings.LibcH.SYS_openat2;
import static io.nvmeof.bindings.LibcH.SYS_preadv2;
import static io.nvmeof.bindings.LibcH.SYS_pwritev2;
import static io.nvmeof.bindings.LibcH.SYS_statx;
import static io.nvmeof.bindings.LibcH.S_IFBLK;
import static io.nvmeof.bindings.LibcH.S_IFMT;
import static io.nvmeof.bindings.LibcH.S_IFREG;
import static io.nvmeof.bindings.LibcH.iovec__iov_base;
import static io.nvmeof.bindings.LibcH.iovec__iov_len;
import static io.nvmeof.bindings.LibcH.open_how__flags;
import static io.nvmeof.bindings.LibcH.open_how__resolve;
import static io.nvmeof.bindings.LibcH.sizeof__iovec;
import static io.nvmeof.bindings.LibcH.sizeof__open_how;
import static io.nvmeof.bindings.LibcH.sizeof__statx;
import static io.nvmeof.bindings.LibcH.statx__stx_dio_mem_align;
import static io.nvmeof.bindings.LibcH.statx__stx_dio_offset_align;
import static io.nvmeof.bindings.LibcH.statx__stx_mode;
import static io.nvmeof.bindings.LibcH.statx__stx_rdev_major;
import static io.nvmeof.bindings.LibcH.statx__stx_rdev_minor;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;

/** An open file or block device. Transfers block, and return a count of bytes or a negated error number. */
public final class NativeFile implements AutoCloseable {
    public static final int PUNCH_HOLE = FALLOC_FL_PUNCH_HOLE() | FALLOC_FL_KEEP_SIZE();
    public static final int ZERO_RANGE = FALLOC_FL_ZERO_RANGE() | FALLOC_FL_KEEP_SIZE();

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
        return open(path, (writable ? O_RDWR() : O_RDONLY()) | (claim ? O_EXCL() : 0), 0);
    }

    /** Makes a file that does not exist, for its owner alone, and with the sticky bit from its first moment. */
    public static NativeFile createSticky(Path path) throws NativeException {
        return open(path, O_RDWR() | O_CREAT() | O_EXCL(), S_ISVTX() | S_IRUSR() | S_IWUSR());
    }

    private static NativeFile open(Path path, int flags, int mode) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long how = arena.allocate(sizeof__open_how(), Long.BYTES).address();
            // Without O_NONBLOCK a named pipe would hang the caller.
            Memory.putLong(how + open_how__flags(), flags | O_CLOEXEC() | O_NONBLOCK());
            Memory.putLong(how + open_how__mode(), mode);
            Memory.putLong(how + open_how__resolve(), RESOLVE_NO_SYMLINKS());
            long name = arena.allocateFrom(path.toString()).address();
            return new NativeFile(
                    (int) Libc.syscallChecked("open", SYS_openat2(), AT_FDCWD(), name, how, sizeof__open_how()));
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
            long status = arena.allocate(sizeof__statx(), Long.BYTES).address();
            long noName = arena.allocateFrom("").address();
            Libc.syscallChecked(
                    "statx", SYS_statx(), fd, noName, AT_EMPTY_PATH(), STATX_TYPE() | STATX_DIOALIGN(), status);
            int type = Memory.getShort(status + statx__stx_mode()) & S_IFMT();
            return new Facts(
                    type == S_IFREG(),
                    type == S_IFBLK(),
                    Memory.getInt(status + statx__stx_rdev_major()) + ":"
                            + Memory.getInt(status + statx__stx_rdev_minor()),
                    Math.max(
                            Memory.getInt(status + statx__stx_dio_offset_align()),
                            Memory.getInt(status + statx__stx_dio_mem_align())));
        }
    }

    /** Call it before any transfer: io_uring would take the flag that {@link #open} set as an order never to wait. */
    public void prepareForTransfers(boolean direct) throws NativeException {
        Libc.syscallChecked("fcntl", SYS_fcntl(), fd, F_SETFL(), direct ? O_DIRECT() : 0);
    }

    /** Fails with EAGAIN if another holds it. The lock outlives a killed process until its last write has ended. */
    public void tryLock(boolean exclusive) throws NativeException {
        Libc.syscallChecked("flock", SYS_flock(), fd, LOCK_NB() | (exclusive ? LOCK_EX() : LOCK_SH()));
    }

    public void unlock() throws NativeException {
        Libc.syscallChecked("flock", SYS_flock(), fd, LOCK_UN());
    }

    /** The first offset from {@code offset} on that is in no hole, or a negated error number. */
    public long nextData(long offset) {
        return Libc.syscall(SYS_lseek(), fd, offset, SEEK_DATA());
    }

    /** For a block device. Linux opens a read-only one for writing, and then fails each write. */
    public boolean isWriteProtected() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long flag = arena.allocate(ValueLayout.JAVA_INT).address();
            Libc.syscallChecked("ioctl", SYS_ioctl(), fd, BLKROGET(), flag);
            return Memory.getInt(flag) != 0;
        }
    }

    public long sizeBytes() throws NativeException {
        return Libc.syscallChecked("lseek", SYS_lseek(), fd, 0, SEEK_END());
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
        Libc.syscallChecked("ftruncate", SYS_ftruncate(), fd, bytes);
    }

    /** Reserves disk space for a range, and extends the file to hold it. */
    public void preallocate(long offset, long bytes) throws NativeException {
        Libc.syscallChecked("fallocate", SYS_fallocate(), fd, 0, offset, bytes);
    }

    public int read(long offset, long address, int bytes) {
        return transfer(SYS_preadv2(), offset, address, bytes, 0);
    }

    public int write(long offset, long address, int bytes, boolean durable) {
        return transfer(SYS_pwritev2(), offset, address, bytes, durable ? RWF_DSYNC() : 0);
    }

    private int transfer(int call, long offset, long address, int bytes, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            long vector = arena.allocate(sizeof__iovec(), Long.BYTES).address();
            Memory.putLong(vector + iovec__iov_base(), address);
            Memory.putLong(vector + iovec__iov_len(), bytes);
            return (int) Libc.syscall(call, fd, vector, 1, offset, 0, flags);
        }
    }

    public int dataSync() {
        return (int) Libc.syscall(SYS_fdatasync(), fd);
    }

    public int fallocate(int mode, long offset, long bytes) {
        return (int) Libc.syscall(SYS_fallocate(), fd, mode, offset, bytes);
    }

    /** For a block device. */
    public int discard(long offset, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long range = arena.allocate(ValueLayout.JAVA_LONG, 2).address();
            Memory.putLong(range, offset);
            Memory.putLong(range + Long.BYTES, bytes);
            return (int) Libc.syscall(SYS_ioctl(), fd, BLKDISCARD(), range);
        }
    }

    @Override
    public void close() {
        Libc.close(fd);
    }
}
