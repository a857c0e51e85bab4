/* Ceph's block images. */
#include <rbd/librbd.h>
#include <stddef.h>

enum { WATCHER_BYTES = sizeof(rbd_image_watcher_t) };
enum { SNAPSHOT_BYTES = sizeof(rbd_snap_info_t) };
enum { SNAPSHOT_ID = offsetof(rbd_snap_info_t, id) };
enum { SNAPSHOT_NAME = offsetof(rbd_snap_info_t, name) };
