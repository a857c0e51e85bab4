/* Ceph's block images. */
#include <rbd/librbd.h>

enum { WATCHER_BYTES = sizeof(rbd_image_watcher_t) };
