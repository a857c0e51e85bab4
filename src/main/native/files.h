/* What tells one file from another, and what copies one. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "layout.h"

FIELD(open_how, mode);

SIZE(statfs);
FIELD(statfs, f_type);

FIELD(statx, stx_attributes);
FIELD(statx, stx_ino);
NESTED(statx, birth_seconds, stx_btime.tv_sec);
NESTED(statx, birth_nanos, stx_btime.tv_nsec);
FIELD(statx, stx_blocks);

SIZE(file_clone_range);
FIELD(file_clone_range, src_fd);
FIELD(file_clone_range, src_offset);
FIELD(file_clone_range, src_length);
FIELD(file_clone_range, dest_offset);
