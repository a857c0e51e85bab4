package io.nvmeof.rdma.connect;

import java.nio.ByteBuffer;

/** The fields of {@code rdma_conn_param} that the data path chooses. The others are zero. */
public record AcceptParameters(ByteBuffer privateData, int initiatorDepth, int rnrRetryCount) {}
