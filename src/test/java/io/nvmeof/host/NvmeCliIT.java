package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Provider;
import io.nvmeof.lab.Wait;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A controller's life, as an administrator sees it through nvme-cli. */
class NvmeCliIT extends CleanRun {
    private static final String NQN = "nqn.2026-01.io.nvmeof:cli";
    private static final String SUBSYSTEM = "/subsystems/" + NQN;
    private static final String NAMESPACE_UUID = "5f0c1d52-7a3e-4b8f-9d21-0c6e4a7b9f13";

    @ParameterizedTest
    @EnumSource
    void fromDiscoveryToDisconnect(Provider provider) {
        Link link = fabrics.add(provider);
        api.listen(link.device(), link.address(), Connect.PORT);
        api.put(SUBSYSTEM, Map.of("allowAnyHost", true, "serial", "CLI-0001", "model", "Lab disk"));
        api.put(
                SUBSYSTEM + "/namespaces/1",
                Map.of("backend", Backend.newFile(link.device(), "16MiB"), "blockSize", 4096, "uuid", NAMESPACE_UUID));

        assertThat(host.discover(Connect.toDiscovery(link.address()))).anySatisfy(entry -> {
            assertThat(entry.path("subnqn").asText()).isEqualTo(NQN);
            assertThat(entry.path("trtype").asText()).isEqualTo("rdma");
            assertThat(entry.path("traddr").asText()).isEqualTo(link.address());
            assertThat(entry.path("trsvcid").asText()).isEqualTo("4420");
        });

        Controller controller = host.connect(link.address(), NQN);
        String disk = controller.disk(1);
        isListed(disk);
        identifiesItself(controller);
        identifiesItsNamespace(controller);
        isAConnection(controller, link);
        assertThat(controller.query("smart-log").path("critical_warning").asInt(-1))
                .isZero();
        assertThat(controller.query("error-log").path("errors")).isNotEmpty();
        guest.run("nvme flush %s", disk);
        keepsItsDataOverAReset(controller, disk);
        findsANewNamespace(controller);

        controller.disconnect();
        assertThat(host.controllers()).isEmpty();
        Wait.until("the connection has gone", () -> api.get("/connections").isEmpty());
    }

    @AfterEach
    void removeSubsystem() {
        host.disconnectAll();
        api.delete(SUBSYSTEM + "?purge=true");
    }

    private void isListed(String disk) {
        JsonNode devices =
                Json.parse(guest.run("nvme list --output-format=json")).path("Devices");
        assertThat(devices).singleElement().satisfies(device -> {
            assertThat(device.path("DevicePath").asText()).isEqualTo(disk);
            assertThat(device.path("SerialNumber").asText()).isEqualTo("CLI-0001");
            assertThat(device.path("PhysicalSize").asLong()).isEqualTo(16 << 20);
            assertThat(device.path("SectorSize").asInt()).isEqualTo(4096);
        });
    }

    private static void identifiesItself(Controller controller) {
        JsonNode identity = controller.query("id-ctrl");
        assertThat(identity.path("subnqn").asText()).isEqualTo(NQN);
        assertThat(identity.path("mn").asText().strip()).isEqualTo("Lab disk");
        assertThat(identity.path("cntlid").asText()).isEqualTo(controller.attribute("cntlid"));
        assertThat(4096 << identity.path("mdts").asInt()).as("largest transfer").isEqualTo(1 << 20);
        assertThat(identity.path("vwc").asInt() & 1).as("volatile write cache").isOne();
        assertThat(identity.path("ioccsz").asInt() * 16 - 64)
                .as("in-capsule data")
                .isGreaterThanOrEqualTo(4096);
    }

    private static void identifiesItsNamespace(Controller controller) {
        JsonNode identity = controller.query("id-ns", "--namespace-id=1");
        assertThat(identity.path("nsze").asLong()).isEqualTo(4096);
        assertThat(identity.at("/lbafs/" + (identity.path("flbas").asInt() & 0xf) + "/ds")
                        .asInt())
                .isEqualTo(12);
        assertThat(controller.nvme("ns-descs", "--namespace-id=1").orThrow().out())
                .contains(NAMESPACE_UUID);
    }

    private void isAConnection(Controller controller, Link link) {
        Wait.until("the target lists " + controller.name() + " alone")
                .untilAsserted(() -> assertThat(api.get("/connections"))
                        .singleElement()
                        .satisfies(connection -> {
                            assertThat(connection.path("hostNqn").asText()).isEqualTo(Host.NQN);
                            assertThat(connection.path("subsystemNqn").asText()).isEqualTo(NQN);
                            assertThat(connection.path("device").asText()).isEqualTo(link.device());
                        }));
    }

    private void keepsItsDataOverAReset(Controller controller, String disk) {
        guest.run("echo before the reset | dd of=%s bs=4096 conv=sync oflag=direct", disk);
        controller.nvme("reset").orThrow();
        controller.awaitState("live");
        assertThat(guest.run("dd if=%s bs=4096 count=1 iflag=direct", disk)).startsWith("before the reset\n");
    }

    private void findsANewNamespace(Controller controller) {
        api.put(SUBSYSTEM + "/namespaces/7", Map.of("backend", Backend.memory("2MiB")));
        controller.nvme("ns-rescan").orThrow();
        assertThat(guest.run("blockdev --getsize64 %s", controller.disk(7))).isEqualTo("2097152");
        assertThat(controller.query("list-ns").findValuesAsText("nsid")).containsExactly("1", "7");

        api.delete(SUBSYSTEM + "/namespaces/7");
        controller.nvme("ns-rescan").orThrow();
        Wait.until("the namespace has gone", () -> !controller.disks().containsKey(7));
    }
}
