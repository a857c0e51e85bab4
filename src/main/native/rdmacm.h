/* librdmacm, as the passive side uses it. */
#include <rdma/rdma_cma.h>
#include "layout.h"

FIELD(rdma_event_channel, fd);

FIELD(rdma_cm_id, verbs);
FIELD(rdma_cm_id, port_num);
FIELD(rdma_cm_id, qp);
NESTED(rdma_cm_id, src_addr, route.addr.src_addr);
NESTED(rdma_cm_id, dst_addr, route.addr.dst_addr);

FIELD(rdma_cm_event, id);
FIELD(rdma_cm_event, listen_id);
FIELD(rdma_cm_event, event);
FIELD(rdma_cm_event, status);
NESTED(rdma_cm_event, conn, param.conn);

SIZE(rdma_conn_param);
FIELD(rdma_conn_param, private_data);
FIELD(rdma_conn_param, private_data_len);
FIELD(rdma_conn_param, responder_resources);
FIELD(rdma_conn_param, initiator_depth);
FIELD(rdma_conn_param, rnr_retry_count);
FIELD(rdma_conn_param, qp_num);
