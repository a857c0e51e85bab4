package io.nvmeof.nvme;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The data of a Connect command. An NQN is empty if the host's is missing, too long or not UTF-8.
 *
 * @param anonymous the host left its own NQN blank, as SPDK's identify and perf tools do unless they are given one
 */
public record ConnectData(UUID hostId, int controllerId, String subsystemNqn, String hostNqn, boolean anonymous) {
    public static final int BYTES = 1024;
    public static final int MAX_NQN_BYTES = 223;
    public static final int MAX_CONTROLLER_ID = 0xffef;
    public static final int ANY_CONTROLLER = 0xffff;
    public static final String DISCOVERY_NQN = "nqn.2014-08.org.nvmexpress.discovery";

    public static final int HOSTID = 0;
    public static final int CNTLID = 16;
    public static final int SUBNQN = 256;
    public static final int HOSTNQN = 512;

    public static ConnectData parse(Struct data) {
        return new ConnectData(
                data.uuid(HOSTID), data.u16(CNTLID), nqn(data, SUBNQN), nqn(data, HOSTNQN), data.u8(HOSTNQN) == 0);
    }

    private static String nqn(Struct data, int offset) {
        byte[] field = data.bytes(offset, MAX_NQN_BYTES + 1);
        int length = IntStream.range(0, field.length)
                .filter(i -> field[i] == 0)
                .findFirst()
                .orElse(0);
        try {
            // Strictly, or two different names could decode to one that is allowed.
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(field, 0, length))
                    .toString();
        } catch (CharacterCodingException malformed) {
            return "";
        }
    }
}
