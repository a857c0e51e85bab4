package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.ServiceLog;
import io.nvmeof.lab.TextFiles;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * The chart's life under a real kubelet, installed by the manual, with RDMA in the pod's own network namespace. One
 * host verifies data throughout.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SriovNodeCheck extends NodeTest {
    private static final String ADDRESS = "198.51.100.1";

    private final Operator operator = new Operator(node);
    private String site = Operator.site();
    private Controller controller;
    private BusyHost host;
    private Pod pod;

    @BeforeAll
    void followTheManual() {
        assertThat(operator.install(site)).contains("successfully rolled out", "listening");
        controller = operator.mount("5. Mount the disk on a host");
        host = new BusyHost(lab, controller);
        pod = awaitTarget(Pod::isReady);
    }

    @AfterEach
    void theHostMetNoError() {
        host.assertUnharmed();
    }

    @AfterAll
    void theFileSystemIsWhole() {
        if (host != null) {
            host.finish();
        }
    }

    @Test
    @Order(1)
    void servesInItsOwnNetworkNamespaceWithOneCapability() {
        assertThat(pod.exec("sh", "-c", "cat /proc/1/status; ip -brief address; ss -Hltn; touch /file")
                        .text())
                .contains("CapEff:\t0000000000004000", "CapBnd:\t0000000000004000")
                .contains("NoNewPrivs:\t1", "Seccomp:\t2", "Read-only file system")
                .containsPattern("net1\\S* +UP +" + ADDRESS + "/24")
                .doesNotContain("*:8080", "*:9000", "0.0.0.0:8080", "0.0.0.0:9000");
        assertThat(guest.run("ip -brief address")).doesNotContain(ADDRESS + "/");

        // Sysfs shows the host's device too, but the pod has no node for it.
        assertThat(pod.exec("nvmeof-api", "/devices").orThrow().json().findValuesAsText("name"))
                .containsExactly("siw_vf");
        Connect stranger =
                Connect.to(ADDRESS, controller.attribute("subsysnqn")).as("nqn.2026-01.com.example:other");
        assertThat(ServiceLog.withoutSlowThreads(pod.log("target"))
                        .lines()
                        .filter(line -> line.matches(".* (WARN|ERROR) .*|WARNING.*")))
                .allMatch(line -> line.matches(".*starts with no stored state.*"));
        assertThat(lab.host().tryConnect(stranger).succeeded()).isFalse();
    }

    @Test
    @Order(2)
    void aChangedConfigMapTakesEffectWithNoRestartAndABadOneChangesNothing() {
        String addition = Manual.blocks("Changing the configuration").getLast();
        operator.upgrade(site + addition.replace("1GiB", "\"${UNSET}\""));
        Node.await("the file is refused")
                .until(() -> management(pod, "health/ready").contains("UNSET"));
        assertThat(controller.disks()).containsOnlyKeys(1);

        site += addition;
        operator.upgrade(site);
        assertThat(guest.run("blockdev --getsize64 %s", controller.disk(2))).isEqualTo(String.valueOf(1 << 30));
        assertSameContainer();
    }

    @Test
    @Order(3)
    void aRestartOfTheKubeletLeavesTheContainerRunning() {
        node.restartKubelet();

        Node.await("the new kubelet serves the pod")
                .until(() -> pod.exec("true").succeeded());
        assertSameContainer();
    }

    @Test
    @Order(4)
    void aKilledContainerStartsAgainInTheSamePod() {
        Pod killed = pod;
        node.kill(killed, "target");

        pod = awaitTarget(next -> next.restarts("target") > killed.restarts("target") && next.isReady());
        assertThat(pod.name()).isEqualTo(killed.name());
        assertThat(pod.status("target").at("/lastState/terminated/exitCode").asInt())
                .isEqualTo(137);
    }

    @Test
    @Order(5)
    void aRollingUpdateStopsTheOldPodCleanly() {
        Pod old = pod;
        node.offerImageAs(Operator.IMAGE + ":next");
        site = site.replace("image:\n", "image:\n  tag: next\n");

        try (Program target = follow(old, "target", "started in");
                Program sidecar = follow(old, "replace-pod", "Watching")) {
            operator.upgrade(site);
            pod = awaitTarget(next -> next.replaces(old) && next.isReady());

            assertThat(target.await().out()).contains("stopped in").doesNotContain("Stopping, although", "ERROR");
            assertThat(sidecar.await().out()).doesNotContain("Deleting", "Removing");
        }
        assertThat(pod.json().findValuesAsText("image")).contains(Operator.IMAGE + ":next");
    }

    @Test
    @Order(6)
    void aPodThatLosesItsVirtualFunctionIsReplacedAlthoughItCannotBeDetached() {
        Pod old = pod;
        try (Program target = follow(old, "target", "started in")) {
            node.removeVirtualFunction();

            // The next pod is there before the device is, and has to wait for it.
            awaitTarget(next -> next.replaces(old));
            Result end = target.await();
            assertThat(end.out()).contains("siw_vf", "stopped in");
        }
        Node.await("the old pod's network fails to detach")
                .until(() -> TextFiles.read(cluster.folder().resolve("containerd.log"))
                        .contains("the RDMA device is no longer in the pod"));
        node.addVirtualFunction();

        pod = awaitTarget(Pod::isReady);
        assertThat(node.pods(TARGET, TARGET)).hasSize(1);
    }

    private static Program follow(Pod pod, String container, String earlyWords) {
        Program log = pod.followLog(container);
        Node.await("the log of " + container + " arrives")
                .until(() -> log.text().contains(earlyWords));
        return log;
    }

    private void assertSameContainer() {
        assertThat(awaitTarget(Pod::isReady).status("target").path("containerID"))
                .isEqualTo(pod.status("target").path("containerID"));
    }
}
