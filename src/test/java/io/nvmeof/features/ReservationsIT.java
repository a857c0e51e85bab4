package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Extent;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Passthru;
import io.nvmeof.lab.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Two identities of the Linux host fence each other. Each type has a subsystem of its own, so that one kill tests them
 * all. Commands go through a controller's own device, as the disk would choose its path.
 */
class ReservationsIT extends GuestTest {
    private static final List<Integer> TYPES = Extent.fullOrBrief(List.of(1, 2, 3, 4, 5, 6), List.of(1, 6));

    /** By type: what a registrant may do, and what a stranger may. */
    private static final List<String> REGISTRANT = List.of("r-", "--", "rw", "rw", "rw", "rw");

    private static final List<String> STRANGER = List.of("r-", "--", "r-", "--", "r-", "--");

    private record Pair(int type, Controller holder, Controller other) {}

    private static void resv(Controller controller, String command, String... options) {
        controller
                .nvme(
                        "resv-" + command,
                        Stream.concat(Stream.of("--namespace-id=1"), Stream.of(options))
                                .toArray(String[]::new))
                .orThrow();
    }

    private static String access(Controller controller) {
        return attempt(controller, "r", "--opcode=2", "--read")
                + attempt(controller, "w", "--opcode=1", "--write", "--input-file=/dev/zero");
    }

    private static String attempt(Controller controller, String letter, String... options) {
        int status = Passthru.status(controller.nvme(
                "io-passthru",
                Stream.concat(Stream.of("--namespace-id=1", "--data-len=512"), Stream.of(options))
                        .toArray(String[]::new)));
        assertThat(status).isIn(0, 0x83);
        return status == 0 ? letter : "-";
    }

    private Controller connect(Link link, String nqn, String hostNqn, int port) {
        Controller controller = host.connect(Connect.to(link.address(), nqn)
                .as(hostNqn)
                .port(port)
                .patient()
                .with("--nr-io-queues=1", "--reconnect-delay=3", "--ctrl-loss-tmo=-1"));
        controller.disk(1);
        return controller;
    }

    @Test
    void eachTypeFencesBeforeAndAfterAKill() {
        Link link = fabrics.softRoce();
        // nvme-cli 2.3 refuses a second connection to one port, even from another identity.
        api.listen("holder", link.address(), 4420);
        api.listen("other", link.address(), 4421);
        var pairs = new ArrayList<Pair>();
        for (int type : TYPES) {
            String nqn = "fenced" + type;
            api.export(nqn, Backend.newFile(nqn, "1MiB"));
            var pair = new Pair(type, connect(link, nqn, Host.NQN, 4420), connect(link, nqn, Host.NQN + "2", 4421));
            pairs.add(pair);
            resv(pair.holder(), "register", "--nrkey=1", "--cptpl=3");
            resv(pair.holder(), "acquire", "--crkey=1", "--rtype=" + type);
            assertThat(access(pair.holder())).isEqualTo("rw");
            assertThat(access(pair.other())).as("type %d", type).isEqualTo(STRANGER.get(type - 1));
            resv(pair.other(), "register", "--nrkey=2");
            assertThat(access(pair.other())).as("type %d", type).isEqualTo(REGISTRANT.get(type - 1));
        }

        service.kill();
        service.start();
        Wait.until("every controller is back", () -> api.get("/connections").size() == 2 * pairs.size());

        for (Pair pair : pairs) {
            int type = pair.type();
            pair.holder().awaitState("live");
            pair.other().awaitState("live");
            assertThat(access(pair.other())).as("type %d", type).isEqualTo(REGISTRANT.get(type - 1));
            resv(pair.other(), "acquire", "--racqa=2", "--crkey=2", "--prkey=1", "--rtype=" + type);
            assertThat(access(pair.other())).isEqualTo("rw");
            assertThat(access(pair.holder())).as("type %d, preempted", type).isEqualTo(STRANGER.get(type - 1));
        }

        Pair last = pairs.getLast();
        assertThat(last.holder().query("resv-notif-log").get("rn_log_type").asInt())
                .isEqualTo(1);
        JsonNode report = last.other().query("resv-report", "--namespace-id=1", "--eds");
        assertThat(Stream.of("gen", "rtype", "regctl", "ptpls")
                        .map(field -> report.get(field).asInt()))
                .containsExactly(3, 6, 1, 1);
        resv(last.other(), "release", "--crkey=2", "--rtype=6");
        assertThat(access(last.holder())).isEqualTo("rw");
        resv(pairs.getFirst().other(), "release", "--rrela=1", "--crkey=2");
        assertThat(access(pairs.getFirst().holder())).isEqualTo("rw");
    }
}
