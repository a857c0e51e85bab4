/* The C library and the system calls that it does not wrap. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/mempolicy.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include "layout.h"

SIZE(epoll_event);
FIELD(epoll_event, events);
FIELD(epoll_event, data);

SIZE(iovec);
FIELD(iovec, iov_base);
FIELD(iovec, iov_len);

SIZE(open_how);
FIELD(open_how, flags);
FIELD(open_how, resolve);

SIZE(rlimit);
FIELD(rlimit, rlim_cur);

SIZE(statx);
FIELD(statx, stx_mask);
FIELD(statx, stx_mode);
FIELD(statx, stx_size);
FIELD(statx, stx_rdev_major);
FIELD(statx, stx_rdev_minor);
FIELD(statx, stx_dio_mem_align);
FIELD(statx, stx_dio_offset_align);
