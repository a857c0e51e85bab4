/* The io_uring system calls, used directly: Debian 12's liburing keeps most of its interface in inline functions. */
#include <linux/io_uring.h>
#include <sys/syscall.h>
#include "layout.h"

SIZE(io_uring_params);
FIELD(io_uring_params, sq_entries);
FIELD(io_uring_params, cq_entries);
FIELD(io_uring_params, flags);
FIELD(io_uring_params, features);
NESTED(io_uring_params, sq_head, sq_off.head);
NESTED(io_uring_params, sq_tail, sq_off.tail);
NESTED(io_uring_params, sq_flags, sq_off.flags);
NESTED(io_uring_params, sq_array, sq_off.array);
NESTED(io_uring_params, cq_head, cq_off.head);
NESTED(io_uring_params, cq_tail, cq_off.tail);
NESTED(io_uring_params, cq_cqes, cq_off.cqes);

SIZE(io_uring_sqe);
FIELD(io_uring_sqe, opcode);
FIELD(io_uring_sqe, fd);
FIELD(io_uring_sqe, off);
FIELD(io_uring_sqe, addr);
FIELD(io_uring_sqe, len);
FIELD(io_uring_sqe, rw_flags);
FIELD(io_uring_sqe, user_data);

SIZE(io_uring_cqe);
FIELD(io_uring_cqe, user_data);
FIELD(io_uring_cqe, res);
