/* Linux's older asynchronous I/O, which the container runtimes' default seccomp profiles allow. */
#include <linux/aio_abi.h>
#include <sys/syscall.h>
#include "layout.h"

/* What a context's id points to. No header declares it, but libaio reads it too, so the kernel keeps it as it is. */
struct aio_ring {
    unsigned id, nr, head, tail, magic, compat_features, incompat_features, header_length;
};

SIZE(aio_ring);
FIELD(aio_ring, nr);
FIELD(aio_ring, head);
FIELD(aio_ring, tail);
FIELD(aio_ring, magic);
FIELD(aio_ring, incompat_features);

SIZE(iocb);
FIELD(iocb, aio_data);
FIELD(iocb, aio_rw_flags);
FIELD(iocb, aio_lio_opcode);
FIELD(iocb, aio_fildes);
FIELD(iocb, aio_buf);
FIELD(iocb, aio_nbytes);
FIELD(iocb, aio_offset);
FIELD(iocb, aio_flags);
FIELD(iocb, aio_resfd);

SIZE(io_event);
FIELD(io_event, data);
FIELD(io_event, res);
