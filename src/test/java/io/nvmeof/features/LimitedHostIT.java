package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Edits;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Linux host as a member of a group, with a key for all subsystems, and under limits. */
@Tag("long")
class LimitedHostIT extends GuestTest {
    private static final String PROFILE = "/hosts/" + Host.NQN;
    private static final String KEY = Edits.key(1);

    private Connect way;

    @BeforeAll
    void serveTheGroup() {
        Link link = fabrics.softRoce();
        api.listen("rdma", link.address(), Connect.PORT);
        api.listenOnTcp("tcp", link.address(), Connect.TCP_PORT);
        api.put(PROFILE, Map.of("groups", List.of("web"), "dhchapKey", KEY));
        api.put("/subsystems/limited", Map.of("hostGroups", List.of("web")));
        api.put("/subsystems/limited/namespaces/1", Map.of("backend", Backend.newFile("limited", "4MiB")));
        way = Connect.to(link.address(), "limited").patient().with("--nr-io-queues=2");
    }

    @AfterAll
    void forgetTheHost() {
        api.delete(PROFILE);
    }

    @Test
    void itNeedsItsKey() {
        assertThat(host.tryConnect(way).succeeded()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void moreWorkThanFitsBeforeItsTimeOutCostsItNeitherAnErrorNorItsConnection(boolean tcp) {
        try (Controller controller = host.connect((tcp ? way.overTcp() : way).with("--dhchap-secret=" + KEY))) {
            String disk = controller.disk(1);
            api.patch(PROFILE, Map.of("limits", Map.of("iops", 2)));
            Fio.Run load = fio.start(
                    disk, "--rw=randwrite", "--verify=crc32c", "--verify_state_save=0", "--size=400K", "--iodepth=100");

            JsonNode connection = Wait.until("commands are handed back")
                    .until(
                            () -> api.get("/connections").get(0),
                            now -> now.at("/io/errors").asInt() > 0);
            api.patch(PROFILE, "{\"limits\": null}");

            assertThat(load.await().bytesRead()).isEqualTo(400 << 10);
            assertThat(api.get("/connections").get(0).get("id")).isEqualTo(connection.get("id"));
        }
    }
}
