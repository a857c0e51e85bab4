package io.nvmeof.sys;

import static io.nvmeof.bindings.SocketsH.SYS_read;
import static io.nvmeof.bindings.WritersH.IN_CLOEXEC;
import static io.nvmeof.bindings.WritersH.IN_CLOSE_WRITE;
import static io.nvmeof.bindings.WritersH.IN_DELETE;
import static io.nvmeof.bindings.WritersH.IN_EXCL_UNLINK;
import static io.nvmeof.bindings.WritersH.IN_MODIFY;
import static io.nvmeof.bindings.WritersH.IN_MOVED_FROM;
import static io.nvmeof.bindings.WritersH.IN_MOVED_TO;
import static io.nvmeof.bindings.WritersH.IN_NONBLOCK;
import static io.nvmeof.bindings.WritersH.SYS_inotify_add_watch;
import static io.nvmeof.bindings.WritersH.SYS_inotify_init1;
import static io.nvmeof.bindings.WritersH.SYS_inotify_rm_watch;
import static io.nvmeof.bindings.WritersH.inotify_event__len;
import static io.nvmeof.bindings.WritersH.inotify_event__mask;
import static io.nvmeof.bindings.WritersH.inotify_event__wd;
import static io.nvmeof.bindings.WritersH.sizeof__inotify_event;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Writes to files, and their ends, from inotify. The JDK's WatchService does not report a close. */
public final class WriteFeed implements AutoCloseable {
    private static final int ENDS = IN_CLOSE_WRITE() | IN_MOVED_FROM() | IN_MOVED_TO() | IN_DELETE();
    private static final int BUFFER_BYTES = 16 << 10;

    /** A file in a watched folder, or with no name a watched file. */
    public record Source(int watch, String name) {}

    private final int fd;

    public WriteFeed() throws NativeException {
        fd = (int) Libc.syscallChecked("inotify_init1", SYS_inotify_init1(), IN_NONBLOCK() | IN_CLOEXEC());
    }

    /** Returns the same number for as long as the path names the same file or folder. */
    public int watch(Path path) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long name = arena.allocateFrom(path.toString()).address();
            return (int) Libc.syscallChecked(
                    "inotify_add_watch", SYS_inotify_add_watch(), fd, name, IN_MODIFY() | ENDS | IN_EXCL_UNLINK());
        }
    }

    public void unwatch(int watch) {
        Libc.syscall(SYS_inotify_rm_watch(), fd, watch);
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
            while ((bytes = Libc.syscall(SYS_read(), fd, buffer, BUFFER_BYTES)) > 0) {
                for (long event = buffer; event < buffer + bytes; ) {
                    int mask = Memory.getInt(event + inotify_event__mask());
                    int nameBytes = Memory.getInt(event + inotify_event__len());
                    Source source = new Source(
                            Memory.getInt(event + inotify_event__wd()),
                            nameBytes == 0 ? "" : Memory.getString(event + sizeof__inotify_event()));
                    if ((mask & IN_MODIFY()) != 0) {
                        written.accept(source);
                    } else if ((mask & ENDS) != 0) {
                        ended.accept(source);
                    }
                    event += sizeof__inotify_event() + nameBytes;
                }
            }
        }
    }

    @Override
    public void close() {
        Libc.close(fd);
    }
}
