/* libibverbs, as the data path uses it. */
#include <infiniband/verbs.h>
#include "layout.h"

FIELD(ibv_device, transport_type);

FIELD(ibv_context, device);
FIELD(ibv_context, num_comp_vectors);
/* These four are inline functions in C, which call the provider through the context. */
NESTED(ibv_context, poll_cq, ops.poll_cq);
NESTED(ibv_context, req_notify_cq, ops.req_notify_cq);
NESTED(ibv_context, post_send, ops.post_send);
NESTED(ibv_context, post_recv, ops.post_recv);

SIZE(ibv_device_attr);
FIELD(ibv_device_attr, vendor_id);
FIELD(ibv_device_attr, max_qp_wr);
FIELD(ibv_device_attr, max_sge);
FIELD(ibv_device_attr, device_cap_flags);
FIELD(ibv_device_attr, max_cqe);
FIELD(ibv_device_attr, max_qp_init_rd_atom);

FIELD(ibv_comp_channel, fd);
FIELD(ibv_cq, context);
FIELD(ibv_qp, context);
FIELD(ibv_qp, qp_num);
FIELD(ibv_mr, lkey);

SIZE(ibv_qp_init_attr);
FIELD(ibv_qp_init_attr, send_cq);
FIELD(ibv_qp_init_attr, recv_cq);
NESTED(ibv_qp_init_attr, max_send_wr, cap.max_send_wr);
NESTED(ibv_qp_init_attr, max_recv_wr, cap.max_recv_wr);
NESTED(ibv_qp_init_attr, max_send_sge, cap.max_send_sge);
NESTED(ibv_qp_init_attr, max_recv_sge, cap.max_recv_sge);
NESTED(ibv_qp_init_attr, max_inline_data, cap.max_inline_data);
FIELD(ibv_qp_init_attr, qp_type);

SIZE(ibv_qp_attr);
FIELD(ibv_qp_attr, qp_state);
FIELD(ibv_qp_attr, max_rd_atomic);
FIELD(ibv_qp_attr, max_dest_rd_atomic);
NESTED(ibv_qp_attr, traffic_class, ah_attr.grh.traffic_class);

SIZE(ibv_sge);
FIELD(ibv_sge, addr);
FIELD(ibv_sge, length);
FIELD(ibv_sge, lkey);

SIZE(ibv_recv_wr);
FIELD(ibv_recv_wr, wr_id);
FIELD(ibv_recv_wr, next);
FIELD(ibv_recv_wr, sg_list);
FIELD(ibv_recv_wr, num_sge);

SIZE(ibv_send_wr);
FIELD(ibv_send_wr, wr_id);
FIELD(ibv_send_wr, next);
FIELD(ibv_send_wr, sg_list);
FIELD(ibv_send_wr, num_sge);
FIELD(ibv_send_wr, opcode);
FIELD(ibv_send_wr, send_flags);
FIELD(ibv_send_wr, invalidate_rkey);
NESTED(ibv_send_wr, remote_addr, wr.rdma.remote_addr);
NESTED(ibv_send_wr, rkey, wr.rdma.rkey);

SIZE(ibv_wc);
FIELD(ibv_wc, wr_id);
FIELD(ibv_wc, status);
FIELD(ibv_wc, byte_len);
