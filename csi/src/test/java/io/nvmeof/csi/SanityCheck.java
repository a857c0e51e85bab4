package io.nvmeof.csi;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Api;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Launch;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Service;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Upstream's csi-sanity in the guest, against one driver as controller and node, and two real targets. */
class SanityCheck extends GuestTest {
    private static final Path UPSTREAM = Path.of(requireNonNull(System.getenv("CSI_UPSTREAM"), "set CSI_UPSTREAM"));

    @Test
    void passesAndLeavesNothing() {
        Service second = lab.service(1).start(Launch.STANDARD.with("NVMEOF_API_TOKEN", service.token()));
        Api secondApi = second.api(service.token());
        Link link = fabrics.softRoce();
        api.listen("rdma", link.address(), Connect.PORT);
        secondApi.listen("rdma", link.address(), Connect.PORT + 1);
        guest.start("""
                mkdir -p /run/lab/csi
                echo %s >/run/lab/token
                NVMEOF_CSI_SOCKET=/run/lab/csi/csi.sock NVMEOF_CSI_STATE_DIR=/run/lab/csi NVMEOF_CSI_NODE_NAME=guest NVMEOF_CSI_ZONE=default \\
                  NVMEOF_CSI_TOKEN_FILE=/run/lab/token NVMEOF_CSI_TARGETS=a=http://127.0.0.1:8080,b=http://127.0.0.1:8081 exec %s
                """, service.token(), Driver.COMMAND);
        Wait.until(
                "the driver serves",
                () -> guest.attempt("test -S /run/lab/csi/csi.sock").succeeded());

        String report = guest.start(
                        "%s --csi.endpoint=/run/lab/csi/csi.sock --csi.mountdir=/run/lab/mount --csi.stagingdir=/run/lab/staging --csi.testvolumesize=8388608 --csi.testvolumeexpandsize=16777216 --ginkgo.no-color --ginkgo.v --ginkgo.seed=1",
                        UPSTREAM.resolve("csi-sanity"))
                .await(Duration.ofMinutes(20))
                .text();

        TextFiles.write(Path.of("csi/target/csi-sanity.txt"), report);
        assertThat(report.lines().filter(line -> line.contains(" Passed | ")))
                .as("the result in csi/target/csi-sanity.txt")
                .singleElement()
                .asString()
                .startsWith("SUCCESS!");
        assertThat(List.of(api, secondApi))
                .allSatisfy(target -> assertThat(target.get("/volumes")).isEmpty());
        assertThat(host.controllers()).isEmpty();
    }
}
