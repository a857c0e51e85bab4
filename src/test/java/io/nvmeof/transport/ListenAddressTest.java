package io.nvmeof.transport;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenAddressTest {
    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1", "::", "2001:db8::1", "2001:db8:1:2:3:4:5:0", "fe80::1%eth0"})
    void anAddressInItsShortestFormIsShownAsItWasGiven(String text) {
        assertThat(ListenAddress.parse(text)).hasToString(text);
    }
}
