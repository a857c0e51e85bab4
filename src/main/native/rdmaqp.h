/* The calls of librdmacm that give an id its queue pair. */
#include <rdma/rdma_cma.h>
#include "layout.h"

FIELD(rdma_cm_id, qp);
