package io.nvmeof.sys;

import static io.nvmeof.bindings.LibcH.F_GETFL;
import static io.nvmeof.bindings.LibcH.O_NONBLOCK;
import static io.nvmeof.bindings.LibcH.SYS_fcntl;
import static io.nvmeof.bindings.LibcH.SYS_madvise;
import static io.nvmeof.bindings.LibcH.read$address;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

class HotCallsTest {
    @Test
    void aFunctionWithFewerArgumentsGetsItsOwnAndKeepsTheSignOfItsResult() throws NativeException {
        try (var counter = new EventFd();
                Arena arena = Arena.ofConfined()) {
            long count = arena.allocate(Long.BYTES).address();
            counter.signal();
            counter.signal();

            assertThat(HotCalls.call(read$address(), counter.fd(), count, Long.BYTES, 0))
                    .isEqualTo(Long.BYTES);
            assertThat(Memory.getLong(count)).isEqualTo(2);
            assertThat(HotCalls.call(read$address(), counter.fd(), count, Long.BYTES, 0))
                    .isEqualTo(-1);
        }
    }

    @Test
    void aSystemCallGivesItsResultOrSaysThatItFailed() throws NativeException {
        try (var counter = new EventFd()) {
            long flags = HotCalls.syscall(SYS_fcntl(), counter.fd(), F_GETFL(), 0, 0, 0, 0);

            assertThat(flags & O_NONBLOCK()).isEqualTo(O_NONBLOCK());
            assertThat(HotCalls.syscallWithoutErrno(SYS_fcntl(), counter.fd(), F_GETFL(), 0, 0, 0, 0))
                    .isEqualTo(flags);
        }
        long unaligned = 1;
        assertThat(HotCalls.syscall(SYS_madvise(), unaligned, 0, 0, 0, 0, 0)).isEqualTo(-Errno.EINVAL);
        assertThat(HotCalls.syscallWithoutErrno(SYS_madvise(), unaligned, 0, 0, 0, 0, 0))
                .isEqualTo(-1);
    }
}
