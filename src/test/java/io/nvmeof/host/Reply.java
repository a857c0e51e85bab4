package io.nvmeof.host;

import io.nvmeof.nvme.Struct;
import java.nio.ByteBuffer;

/** A response, with the data that the target wrote for it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Reply(int status, long result, int queueHead, byte[] bytes) {
    public Struct data() {
        return new Struct(ByteBuffer.wrap(bytes));
    }
}
