package io.nvmeof.sys;

import io.nvmeof.bindings.SocketsH;
import io.nvmeof.bindings.WritersH;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Writes to files, and their ends, from inotify. The JDK's WatchService does not report a close. */
public final class WriteFeed implements AutoCloseable {
    private static final int ENDS =
            WritersH.IN_CLOSE_WRITE() | WritersH.IN_MOVED_FROM() | WritersH.IN_MOVED_TO() | WritersH.IN_DELETE();
    private static final int BUFFER_BYTES = 16 << 10;

    /** A file in a watched folder, or with no name a watched file. */
    public record Source(int watch, String name) {}

    private final int fd;

    public WriteFeed() throws NativeException {
        fd = (int) Libc.syscallChecked(
                "inotify_init1", WritersH.SYS_inotify_init1(), WritersH.IN_NONBLOCK() | WritersH.IN_CLOEXEC());
    }

    /** Returns the same number for as long as the path names the same file or folder. */
    public int watch(Path path) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long name = arena.allocateFrom(path.toString()).address();
            return (int) Libc.syscallChecked(
                    "inotify_add_watch",
                    WritersH.SYS_inotify_add_watch(),
                    fd,
                    name,
                    WritersH.IN_MODIFY() | ENDS | WritersH.IN_EXCL_UNLINK());
        }
    }

    public void unwatch(int watch) {
        Libc.syscall(WritersH.SYS_inotify_rm_watch(), fd, watch);
    }

    /**
     * Reports what has happened since the last call, in order.
     *
     * @param ended takes a file that a writer closed, or a name that no longer leads to the same file
     */
    public void drain(Consumer<Source> written, Consumer<Source> ended) {
        try (Arena arena = Arena.ofConfined()) {
            long buffer = arena.allocate(BUFFER_BYTES, Long.BYTES).address();
            long bytes;
            while ((bytes = Libc.syscall(SocketsH.SYS_read(), fd, buffer, BUFFER_BYTES)) > 0) {
                for (long event = buffer; event < buffer + bytes; ) {
                    int mask = Memory.getInt(event + WritersH.inotify_event__mask());
                    int nameBytes = Memory.getInt(event + WritersH.inotify_event__len());
                    Source source = new Source(
                            Memory.getInt(event + WritersH.inotify_event__wd()),
                            nameBytes == 0 ? "" : Memory.getString(event + WritersH.sizeof__inotify_event()));
                    if ((mask & WritersH.IN_MODIFY()) != 0) {
                        written.accept(source);
                    } else if ((mask & ENDS) != 0) {
                        ended.accept(source);
                    }
                    event += WritersH.sizeof__inotify_event() + nameBytes;
                }
            }
        }
    }

    @Override
    public void close() {
        Libc.close(fd);
    }
}
