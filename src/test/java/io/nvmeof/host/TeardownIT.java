package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Extent;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.Footprint;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Provider;
import io.nvmeof.lab.Wait;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Connections end without a crash, a hang or a leak. */
class TeardownIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:teardown";
    private static final int ROUNDS = Extent.fullOrBrief(50, 10);
    /** A child of the wildcard listener on each device. */
    private static final int LISTENER_IDS = 2;

    private final Map<Provider, Link> links = new EnumMap<>(Provider.class);

    @BeforeAll
    void export() {
        for (Provider provider : Provider.values()) {
            links.put(provider, fabrics.add(provider));
        }
        api.listen("any", "0.0.0.0", Connect.PORT);
        api.export(NQN, Backend.newFile("stays", "4MiB"));
    }

    @ParameterizedTest
    @EnumSource
    void deletingASubsystemUnderLoadEndsItsConnectionsAlone(Provider provider) {
        String address = links.get(provider).address();
        String doomed = NQN + "-" + provider.type();
        api.export(doomed, Backend.newFile(provider.type(), "64MiB"));
        try (Controller bystander = host.connect(address, NQN)) {
            Controller victim = host.connect(Connect.to(address, doomed).with("--reconnect-delay=1"));
            Fio.Run beside = fio.startVerifying(bystander.disk(1), "--iodepth=2");
            Fio.Run load = fio.startVerifying(victim.disk(1), "--bsrange=4k-256k", "--iodepth=64");

            api.delete("/subsystems/" + doomed);

            assertThat(load.job().await().succeeded())
                    .as("fio on the deleted disk")
                    .isFalse();
            Wait.until(
                    "the host gives the controller up", () -> host.controllers().equals(List.of(bystander)));
            assertThat(api.get("/connections").findValuesAsText("subsystemNqn")).containsExactly(NQN);
            fio.awaitProgress(bystander.disk(1));
            beside.stop();
            assertThat(service.health("live").status()).isEqualTo(200);
        }
    }

    @Test
    void connectingAndDisconnectingLeaksNothing() {
        // A device's first connections make what later ones share, on each reactor.
        rounds(4);
        var footprint = new Footprint(lab);
        Map<String, Long> resources =
                Wait.until("the queues have gone").until(footprint::now, held -> held.get("cm_id") == LISTENER_IDS);
        List<String> files = service.openFiles();
        KernelLog log = host.markKernelLog();

        rounds(ROUNDS);

        Wait.until("all is back where it began").untilAsserted(() -> {
            assertThat(footprint.now()).isEqualTo(resources);
            assertThat(service.openFiles()).isEqualTo(files);
            assertThat(api.get("/connections")).isEmpty();
        });
        assertThat(log.trouble()).isEmpty();
    }

    private void rounds(int count) {
        for (int round = 0; round < count; round++) {
            Link link = links.get(round % 2 == 0 ? Provider.SOFT_ROCE : Provider.SOFT_IWARP);
            try (Controller controller = host.connect(
                    Connect.to(link.address(), NQN).patient().with("--queue-size=16", "--nr-io-queues=1"))) {
                controller.disk(1);
            }
        }
    }
}
