/* What the device tracker uses: the queries and asynchronous events of libibverbs. */
#include <infiniband/verbs.h>
#include <sys/syscall.h>
#include "layout.h"

FIELD(ibv_device, transport_type);
FIELD(ibv_device, name);
FIELD(ibv_device, dev_name);

FIELD(ibv_context, device);
FIELD(ibv_context, cmd_fd);
FIELD(ibv_context, async_fd);

SIZE(ibv_device_attr);
FIELD(ibv_device_attr, phys_port_cnt);

SIZE(ibv_port_attr);
FIELD(ibv_port_attr, state);
FIELD(ibv_port_attr, active_mtu);
FIELD(ibv_port_attr, gid_tbl_len);
FIELD(ibv_port_attr, link_layer);

SIZE(ibv_gid_entry);
FIELD(ibv_gid_entry, gid);
FIELD(ibv_gid_entry, port_num);
FIELD(ibv_gid_entry, ndev_ifindex);

SIZE(ibv_async_event);
FIELD(ibv_async_event, element);
FIELD(ibv_async_event, event_type);
