package io.nvmeof.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.auth.Credentials;
import io.nvmeof.auth.Exchange;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.nvme.Struct;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/**
 * The input is a script for a host without the key: damaged authentication messages in any order. Each must get an
 * answer that fits a host's buffer, and none may let it in.
 */
public final class AuthenticationFuzzer {
    private static final int MAX_MESSAGES = 8;
    private static final int TRANSACTION = 7;
    private static final DhchapKey KEY = DhchapKey.parse("DHHC-1:01:AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh+KfiaR:");

    private final Choices choices;
    private final DhchapHash hash;
    private final DhchapGroup group;

    private AuthenticationFuzzer(Choices choices) {
        this.choices = choices;
        hash = choices.oneOf(List.of(DhchapHash.values()));
        // The larger groups take the same path, only slowly.
        group = choices.below(8) == 1 ? DhchapGroup.FFDHE2048 : DhchapGroup.NULL;
    }

    public static void fuzzerTestOneInput(byte[] input) {
        new AuthenticationFuzzer(new Choices(input)).run();
    }

    private void run() {
        var credentials = new Credentials(List.of(new Credentials.Keys(KEY, KEY, null)), null, group);
        var exchange = new Exchange("nqn.2026-01.example:bad", "nqn.2026-01.example:disks");
        for (int sent = 0; sent < MAX_MESSAGES && choices.remain(); sent++) {
            byte[] message = soundMessage().toArray();
            if (choices.flag()) {
                choices.damage(message);
            }
            if (choices.below(4) == 1) {
                message = Arrays.copyOf(message, choices.below(message.length + 64));
            }
            Exchange.Step step = exchange.accept(new Struct(ByteBuffer.wrap(message)), credentials, Instant.EPOCH);
            if (step instanceof Exchange.Continue(Struct answer)) {
                assertThat(answer.u8(1))
                        .as("the id of a Challenge, the only way on")
                        .isOne();
                assertThat(answer.size()).isLessThanOrEqualTo(Exchange.MAX_MESSAGE_BYTES);
            } else {
                assertThat(step).isInstanceOf(Exchange.Failed.class);
            }
        }
    }

    private Struct soundMessage() {
        return switch (choices.below(6)) {
            case 0, 1 -> negotiate();
            case 2, 3 -> reply();
            case 4 -> message(1, 0x04, 16); // Success2
            default -> message(0, 0xf0, 8); // Failure2
        };
    }

    private Struct negotiate() {
        return message(0, 0, 72)
                .u8(7, 1)
                .bytes(8, new byte[] {1, 0, 1, 1, (byte) hash.id()})
                .u8(42, group.id());
    }

    private Struct reply() {
        Struct reply = message(1, 0x02, 16 + 2 * hash.bytes() + group.bytes())
                .u8(6, hash.bytes())
                .u8(8, choices.below(2))
                .u16(10, group.bytes());
        // The end of the public value: 0 and 1 would give the session key away.
        return reply.u8(reply.size() - 1, choices.nextByte());
    }

    private static Struct message(int type, int id, int bytes) {
        return Struct.allocate(bytes).u8(0, type).u8(1, id).u16(4, TRANSACTION);
    }
}
