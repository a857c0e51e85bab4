package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Controller;
import org.junit.jupiter.api.Test;

/** The chart's {@code network: tcp} under a real kubelet, installed by the manual on a node that has no Multus or VF. */
class TcpNodeCheck extends NodeTest {
    @Test
    void aPodWithNoCapabilityServesAHostThroughARollingUpdate() {
        node.removeMultus();
        node.removeVirtualFunction();
        Operator operator = new Operator(node);
        assertThat(operator.install(Operator.site().replace("network: sriov", "network: tcp")))
                .contains("successfully rolled out", "listening");
        Controller controller = operator.mount("Serving NVMe/TCP");
        BusyHost host = new BusyHost(lab, controller);

        Pod old = awaitTarget(Pod::isReady);
        assertThat(controller.attribute("transport")).isEqualTo("tcp");
        assertThat(old.exec("sh", "-c", "cat /proc/1/status; ls /dev /sys/class/net")
                        .orThrow()
                        .out())
                .contains("CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
                .doesNotContain("infiniband", "net1", "storage0");

        cluster.kubectl("rollout", "restart", "daemonset", TARGET, "-n", TARGET).orThrow();
        Pod next = awaitTarget(pod -> pod.replaces(old) && pod.isReady());
        assertThat(next.address()).isNotEqualTo(old.address());
        host.assertUnharmed();
        host.finish();
    }
}
