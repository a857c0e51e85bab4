package io.nvmeof.host;

import java.nio.ByteBuffer;
import io.nvmeof.nvme.Struct;

/** A response, with the data that the target wrote for it. */
public record Reply(int status, long result, int queueHead, byte[] bytes) {
    public Struct data() {
        return new Struct(ByteBuffer.wrap(bytes));
    }
}
