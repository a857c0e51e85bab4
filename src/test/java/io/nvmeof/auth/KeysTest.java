package io.nvmeof.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.host.Dhchap;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapKey;
import java.math.BigInteger;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeysTest {
    private static final String TEXT = Dhchap.keyText(2, 48, 0x5a);

    @Test
    void aKeyReadsTheSameAsPeoplePasteIt() {
        DhchapKey key = DhchapKey.parse(TEXT);
        assertThat(Stream.of(" " + TEXT + "\r\n", TEXT.replace("DHHC", "dhhc"), TEXT.substring(0, TEXT.length() - 1))
                        .map(DhchapKey::parse))
                .containsOnly(key);
        assertThat(key.reveal()).isEqualTo(TEXT);
        assertThat(key).hasToString("(a key)").isNotEqualTo(DhchapKey.parse(Dhchap.keyText(0, 48, 0x5a)));
    }

    @Test
    void aBadKeyIsRefusedWithoutBeingQuoted() {
        Map.of(
                        TEXT.replaceFirst("Wlpa", "Wlpb"), "CRC",
                        Dhchap.keyText(1, 16, 0x5a), "32, 48 or 64",
                        Dhchap.keyText(4, 32, 0x5a), "form",
                        TEXT.substring(0, 15), "Base64")
                .forEach((text, words) -> assertThatThrownBy(() -> DhchapKey.parse(text))
                        .hasMessageContaining(words)
                        .hasMessageNotContaining("Wlp")
                        .hasNoCause());
    }

    /** A wrong digit would almost surely give a composite number. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NULL")
    void eachGroupsModulusIsAPrimeOfItsSize(DhchapGroup group) {
        BigInteger prime = DiffieHellman.prime(group);
        assertThat(prime.bitLength()).isEqualTo(group.bytes() * Byte.SIZE);
        assertThat(BigInteger.TWO.modPow(prime.shiftRight(1), prime)).isEqualTo(BigInteger.ONE);
    }
}
