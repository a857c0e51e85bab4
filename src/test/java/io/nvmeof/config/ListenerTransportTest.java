package io.nvmeof.config;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.config;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.nvme.TransportType;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListenerTransportTest {
    private static ListenerConfig listener(String fields) {
        return config("{'listeners': [{'name': 'a', 'address': '0.0.0.0', " + fields + "}]}")
                .listeners()
                .get("a");
    }

    @Test
    void theTwoTransportsShareAnAddressAndAPortUnderDifferentPortIds() {
        Configuration both = config(
                "{'listeners': [{'name': 'a', 'address': '::1', 'transport': 'TCP '}, {'name': 'b', 'address': '::1'}]}");

        assertThat(both.listeners().values())
                .extracting(ListenerConfig::transport)
                .containsExactly(TransportType.TCP, TransportType.RDMA);
        // What RDMA alone gets, so that adding TCP changes no entry of the discovery log.
        assertThat(both.listeners().get("b").portId()).isEqualTo(PortIds.derivedFrom(TransportType.RDMA, "::1", 4420));
    }

    @Test
    void anAdvertisedAddressMustBeOneThatHostsCanReach() {
        assertThat(listener("'advertisedAddress': '[FD00:0::1]'").advertisedAddress())
                .isEqualTo("fd00::1");
        assertThat(listener("'advertisedAddress': '0.0.0.0'").advertisedAddress())
                .isNull();
        for (String wrong : List.of("224.0.0.1", "fe80::1%eth0", "node-1")) {
            assertRefused(() -> listener("'advertisedAddress': '" + wrong + "'"), INVALID, "advertisedAddress");
        }
    }
}
