/* Leases and inotify, which tell whether a file is still being written. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include "layout.h"

SIZE(inotify_event);
FIELD(inotify_event, wd);
FIELD(inotify_event, mask);
FIELD(inotify_event, len);

SIZE(statfs);
FIELD(statfs, f_type);
